"""Turn numba's output into machine code, keep that on disk, and load it.

numba's own cache misses edits to a function's helpers, and reading it means importing numba,
which takes longer than a usual run. Here a file is named by a digest of all that went into it,
so it is never stale, and llvmlite alone loads it.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import marshal
import os
import platform
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import platformdirs

from bench.code_digest import code_digest
from reports.storage.files import replacing

_lock = threading.RLock()
_loaded: dict[str, list[int]] = {}
_engines: list[Any] = []  # the machine code lives as long as these do


class Unit(NamedTuple):
    """One C-callable function, and the LLVM module that defines it."""

    entry: str
    assembly: str


class _Object(NamedTuple):
    entry: str
    code: bytes
    needs_numba: bool


def cache_folder() -> Path:
    return Path(os.environ.get("BENCH_CACHE") or platformdirs.user_cache_dir("concentration-bench"))


def _processor() -> tuple[str, str]:
    """The processor to compile for: this one, or the plainest of its family."""
    if os.environ.get("BENCH_PORTABLE", "0") not in ("", "0"):
        return "generic", ""
    return _host()


def has_wide_vectors() -> bool:
    """Whether the processor can shuffle and count 64 bytes at once: Ice Lake, Zen 4 and later."""
    return {"+avx512vbmi", "+avx512bitalg"} <= set(_processor()[1].split(","))


@functools.cache
def _host() -> tuple[str, str]:
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list the features of some processors
        return llvm.get_host_cpu_name(), ""


@functools.cache
def _toolchain() -> tuple[object, ...]:
    versions = importlib.metadata.version("numba"), llvm.llvm_version_info, sys.version
    return *versions, llvm.get_process_triple(), code_digest()


def _target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = _processor()
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=cpu, features=features, opt=3, reloc="static" if x86 else "default", jit=True
    )


def load(key: str, build: Callable[[], list[Unit]], notify: Callable[[str], None]) -> list[int]:
    """The addresses of the functions that `key` stands for. `build` runs if none are cached."""
    name = hashlib.sha256(repr((key, _toolchain(), _processor())).encode()).hexdigest()[:32]
    with _lock:
        if name not in _loaded:
            path = cache_folder() / f"{name}.bin"
            objects = _read(path)
            if objects is None:
                units = build()
                objects = [_assemble(unit) for unit in units]
                # numba refers to a constant over 1 MB by its address in this process.
                if not any("numba.dynamic.globals" in unit.assembly for unit in units):
                    _write(path, objects, notify)
            _loaded[name] = [_link(item) for item in objects]
        return _loaded[name]


def _assemble(unit: Unit) -> _Object:
    module, machine = llvm.parse_assembly(unit.assembly), _target_machine()
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != unit.entry and "llvm." not in value.name:
            value.linkage = "internal"
    pruner = llvm.create_new_module_pass_manager()
    pruner.add_global_dead_code_eliminate_pass()
    pruner.add_strip_dead_prototype_pass()
    pruner.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    needs_numba = any(
        value.is_declaration and not value.name.startswith("llvm.")
        for value in (*module.functions, *module.global_variables)
    )
    return _Object(unit.entry, machine.emit_object(module), needs_numba)


def _link(item: _Object) -> int:
    # Elsewhere than on Linux, numba also supplies helpers that LLVM itself may call.
    if item.needs_numba or sys.platform != "linux":
        from numba.core.registry import cpu_target
        from numba.core.runtime import rtsys

        cpu_target.target_context.refresh()
        rtsys.initialize(cpu_target.target_context)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(item.code))
    engine.finalize_object()
    _engines.append(engine)
    return int(engine.get_function_address(item.entry))


def _read(path: Path) -> list[_Object] | None:
    """None if the file is missing or damaged: running damaged code would crash."""
    with contextlib.suppress(OSError):
        content = path.read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            return [_Object(*fields) for fields in marshal.loads(content[32:])]
    return None


def _write(path: Path, objects: list[_Object], notify: Callable[[str], None]) -> None:
    content = marshal.dumps([tuple(item) for item in objects])
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with replacing(path) as temporary:
            temporary.write_bytes(hashlib.sha256(content).digest() + content)
    except OSError:
        notify(
            f"Cannot keep compiled code in {path.parent}, so every run will compile. "
            "Set BENCH_CACHE to a folder that you can write to."
        )
