"""Turn LLVM modules into machine code, keep that on disk, and load it.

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
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import llvmlite.binding as llvm
import platformdirs

from bench.code_digest import KERNEL_AND_ITS_IMPORTS, code_digest
from bench.kernel.jit.processor import Processor, target
from groundwork.notices import Notify
from reports.storage.files import Pending

if TYPE_CHECKING:
    from llvmlite import ir

KEPT_DAYS = 30
KEPT_FILES = 2000
_lock = threading.RLock()
_loaded: dict[str, "Loaded"] = {}


class Unit(NamedTuple):
    """A module, the names of the functions to be called in it, and facts to keep beside it."""

    module: "ir.Module"
    entries: tuple[str, ...]
    facts: Any = None
    vectorise: bool = False


class Loaded(NamedTuple):
    addresses: list[int]
    facts: Any
    owner: llvm.ExecutionEngine
    """The machine code lives as long as this does."""


def cache_folder() -> Path:
    return Path(os.environ.get("BENCH_CACHE") or platformdirs.user_cache_dir("concentration-bench"))


@functools.cache
def _toolchain() -> tuple[object, ...]:
    own_code = code_digest(KERNEL_AND_ITS_IMPORTS)
    return importlib.metadata.version("numba"), llvm.llvm_version_info, sys.version, own_code


def load(key: object, build: Callable[[Processor], Unit], notify: Notify) -> Loaded:
    """The functions that `key` stands for. `build` runs if they are not in the cache."""
    processor = target()
    name = hashlib.sha256(repr((key, _toolchain(), processor)).encode()).hexdigest()[:32]
    with _lock:
        if name not in _loaded:
            path = cache_folder() / f"{name}.bin"
            if (stored := _read(path)) is None:
                unit = build(processor)
                stored = assemble(unit, processor), unit.entries, unit.facts, _calls_math(unit)
                _write(path, stored, notify)
            _loaded[name] = _link(processor, *stored)
        return _loaded[name]


def optimised(unit: Unit, machine: llvm.TargetMachine) -> llvm.ModuleRef:
    unit.module.triple = machine.triple
    unit.module.data_layout = str(machine.target_data)
    module = llvm.parse_assembly(str(unit.module))
    module.verify()
    for function in module.functions:
        if not function.is_declaration and function.name not in unit.entries:
            function.linkage = "internal"
    # The passes are in vector form already; strategies are not.
    options = llvm.create_pipeline_tuning_options(speed_level=3 if unit.vectorise else 1)
    options.loop_vectorization = options.loop_unrolling = unit.vectorise
    options.slp_vectorization = options.loop_interleaving = False
    builder = llvm.create_pass_builder(machine, options)
    with _without_remarks():
        builder.getModulePassManager().run(module, builder)
    return module


@contextlib.contextmanager
def _without_remarks() -> Iterator[None]:
    """Silence standard error for a while.

    LLVM tells standard error of each loop that it cannot vectorise, and has no switch.
    """
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:
            stack.callback(os.close, saved := os.dup(2))
            stack.callback(os.dup2, saved, 2)
            os.dup2(nowhere.fileno(), 2)
        yield


def assemble(unit: Unit, processor: Processor) -> bytes:
    machine = processor.machine()
    return bytes(machine.emit_object(optimised(unit, machine)))


def _calls_math(unit: Unit) -> bool:
    """Whether it may need the C library's functions of real numbers."""
    outside = (function for function in unit.module.functions if function.is_declaration)
    return any("double" in str(function.return_value.type) for function in outside)


def _link(
    processor: Processor, code: bytes, entries: tuple[str, ...], facts: Any, calls_math: bool
) -> Loaded:
    # A process may hold several C libraries, and numba tells LLVM which is Python's.
    if calls_math and sys.platform != "linux":
        from numba.core.registry import cpu_target

        cpu_target.target_context.refresh()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), processor.machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return Loaded([int(engine.get_function_address(entry)) for entry in entries], facts, engine)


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
