"""Keep what the compiler makes on disk.

A file is named by a digest of all that went into it, so it is never stale.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import marshal
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import llvmlite.binding as llvm
import platformdirs

from bench.code_digest import KERNEL_AND_ITS_IMPORTS, code_digest
from groundwork.notices import Notify
from reports.storage.files import Pending

COMPILING = "Compiling to machine code. Later runs reuse it and start at once."
KEPT_DAYS = 30
KEPT_FILES = 2000
COMPILER_LOCK = threading.RLock()
Made = TypeVar("Made")


def cache_folder() -> Path:
    return Path(os.environ.get("BENCH_CACHE") or platformdirs.user_cache_dir("concentration-bench"))


@functools.cache
def _toolchain() -> tuple[object, ...]:
    own_code = code_digest(KERNEL_AND_ITS_IMPORTS)
    return importlib.metadata.version("numba"), llvm.llvm_version_info, sys.version, own_code


def file_of(key: object) -> Path:
    name = hashlib.sha256(repr((key, _toolchain())).encode()).hexdigest()[:32]
    return cache_folder() / f"{name}.bin"


def cached(key: object, make: Callable[[], Made], notify: Notify) -> Made:
    """What `key` stands for, in types that `marshal` knows. `make` runs if it is not on disk."""
    path = file_of(key)
    with COMPILER_LOCK:
        stored: Made | None = _read(path)
        if stored is None:
            stored = make()
            _write(path, stored, notify)
        return stored


def stored_under(key: object) -> Any:
    """None if nothing is."""
    return _read(file_of(key))


def _read(path: Path) -> Any:
    """What a cache file holds. None if it is missing or damaged: such code would crash."""
    with contextlib.suppress(OSError):
        content = path.read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            with contextlib.suppress(OSError):
                os.utime(path)  # pruning goes by last use
            return marshal.loads(content[32:])
    return None


def _write(path: Path, stored: Any, notify: Notify) -> None:
    content = marshal.dumps(stored)
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with Pending(path) as pending:
            pending.temporary.write_bytes(hashlib.sha256(content).digest() + content)
            pending.temporary.replace(path)
    except OSError:
        notify(
            f"Cannot keep compiled code in {path.parent}, so every run will compile. "
            "Set BENCH_CACHE to a folder that you can write to."
        )
    with contextlib.suppress(OSError):  # another process may be pruning too
        _prune(path.parent)


def _prune(folder: Path) -> None:
    """Remove the cache's oldest files.

    Only files named as ours are: BENCH_CACHE may be a folder of other things too.
    """
    used = {path: path.stat().st_mtime for path in folder.glob("[0-9a-f]" * 32 + ".bin")}
    for age, path in enumerate(sorted(used, key=used.__getitem__, reverse=True)):
        if age >= KEPT_FILES or time.time() - used[path] > KEPT_DAYS * 86400:
            path.unlink()
