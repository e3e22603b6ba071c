"""Turn LLVM modules into machine code, and load it."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import llvmlite.binding as llvm

from bench.kernel.jit.cache import COMPILER_LOCK, cached, file_of
from bench.kernel.jit.processor import GPU, Processor, target
from groundwork.notices import Notify

if TYPE_CHECKING:
    from llvmlite import ir

_loaded: dict[str, "Loaded"] = {}


class Unit(NamedTuple):
    """A module, the names of the functions to be called in it, and facts to keep beside it."""

    module: "ir.Module"
    entries: tuple[str, ...]
    facts: Any = None
    vectorise: bool = False
    inlined: Mapping[str, str] = {}
    """Other modules, as text. The module calls their functions with the key before each name."""


class Loaded(NamedTuple):
    addresses: list[int]
    facts: Any
    owner: llvm.ExecutionEngine
    """The machine code lives as long as this does."""


def load(key: object, build: Callable[[Processor], Unit], notify: Notify) -> Loaded:
    """The functions that `key` stands for. `build` runs if they are not in the cache."""
    processor = target()

    def make() -> tuple[bytes, tuple[str, ...], Any, bool]:
        unit = build(processor)
        return assemble(unit, processor), unit.entries, unit.facts, _calls_math(unit)

    name = file_of((key, processor)).name
    with COMPILER_LOCK:
        if name not in _loaded:
            _loaded[name] = _link(processor, *cached((key, processor), make, notify))
        return _loaded[name]


def ptx(key: object, build: Callable[[Processor], Unit], notify: Notify) -> str:
    """The same for a GPU."""

    def make() -> str:
        machine = GPU.machine()
        return str(machine.emit_assembly(optimised(build(GPU), machine)))

    return cached((key, GPU), make, notify)


def optimised(unit: Unit, machine: llvm.TargetMachine) -> llvm.ModuleRef:
    module = _parsed(str(unit.module), machine)
    for prefix, text in unit.inlined.items():
        part = _parsed(text, machine)
        for function in [function for function in part.functions if not function.is_declaration]:
            function.name = prefix + function.name
            function.add_function_attribute("alwaysinline")
        module.link_in(part)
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


def _parsed(text: str, machine: llvm.TargetMachine) -> llvm.ModuleRef:
    module = llvm.parse_assembly(text)
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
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
