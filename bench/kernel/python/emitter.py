"""One pass of the compiler: where it has got to, and where its code bails out."""

import enum
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import CodeType
from typing import NamedTuple, Protocol

from llvmlite import ir

from bench.kernel.jit.code import I1, I64, POINTER, Code, Memory, Word
from bench.kernel.lanes.layout import SCRATCH_BYTES, Form, Upkeep
from bench.kernel.python.inference import Inference
from bench.kernel.python.snapshot import Place, Snapshot
from bench.kernel.python.values.value_types import Path, RecordKind, Refusal, Unreachable, Value

FUEL = 2**22
"""Turns of loops in one call of a strategy. Then Python takes over."""


@dataclass
class Compilation:
    """What outlasts a pass."""

    snapshot: Snapshot
    inference: Inference
    library: Snapshot = field(default_factory=Snapshot)
    statements: int = 0
    """Those followed so far, in all passes."""
    places: list[Place | None] = field(default_factory=list)
    """Where the code may bail out. Their numbers count from 1."""


class Bailout(NamedTuple):
    """An unfinished block in which the code gives up its call, and the number of its place."""

    block: ir.Block
    place: int


class Slot(enum.IntEnum):
    """The words that one call of a strategy keeps on the stack."""

    FUEL_USED = 0
    SCRATCH_USED = 1
    SCRATCH_ADDRESS = 2


class Frame(Protocol):
    """A call that is being written."""

    code: CodeType
    is_library: bool

    def live_values(self, *kinds: RecordKind) -> list[Value]:
        """Its variables that hold a record of one of these kinds, and may still be read."""


class Emitter:
    """The state of a pass. Every function that writes code takes it first."""

    call: Callable[..., Value]
    """Calls a Value or a Python function. `calls` supplies it."""

    def __init__(self, form: Form, compilation: Compilation) -> None:
        self.module = ir.Module()
        self.form = form
        self.compilation = compilation
        self.inference = compilation.inference
        self.bits = form.places
        self.whole = ir.IntType(form.places)
        """The machine's type for whole numbers."""
        self.speculatable = True
        """The code has no loop, call or store, so it may run in any lane, and in vectors."""
        self.upkeep = Upkeep(0)
        self.refusals: list[Refusal] = []
        self.path: Path = ()
        self.generator_path: Path = ()
        """That of the generator expression being written, if any."""
        self.place: Place | None = None
        self.frames: list[Frame] = []
        """Outermost first."""
        self.globals: dict[Hashable, ir.GlobalVariable] = {}
        self.statements = 0
        self.has_loops = False
        self.lookups: set[ir.Instruction] = set()
        """The loads from tables, which are safe only where their indices have been checked."""

    def enter(self, code: Code) -> None:
        """Start on a function."""
        self.code = code
        self._slots = code.reserve(ir.ArrayType(I64, len(Slot)))
        self.lookups = set()
        self.bailouts: list[Bailout] = []

    def start_call(self, state: Memory) -> None:
        """Start on a call of the strategy, with all of the scratch memory.

        In the vector kernel each call has full fuel. With one lane, the state has the limits.
        """
        self.bailouts = []
        is_alone = self.form.lanes == 1
        self._fuel = state.fuel.get() if is_alone else FUEL
        self._scratch_bytes = state.scratch_bytes.get() if is_alone else SCRATCH_BYTES
        self.code.store(self._address_of(Slot.FUEL_USED), self.code.constant(0))
        self.code.store(self._address_of(Slot.SCRATCH_USED), self.code.constant(0))
        self.code.store(self._address_of(Slot.SCRATCH_ADDRESS), state.scratch.follow("u1").pointer)
        body = self.code.block()
        self._at_the_start = ir.IRBuilder(self.code.builder.block)
        self._at_the_start.position_before(self.code.builder.branch(body))
        self.code.builder.position_at_end(body)

    def fuel_left(self) -> Word:
        return self._fuel - self.code.load(self._address_of(Slot.FUEL_USED), I64)

    def _address_of(self, slot: Slot) -> Word:
        return self.code.offset(self._slots, 8 * slot)

    def bail_out_if(self, condition: Word) -> None:
        bailing_out = self.code.block()
        going_on = self.code.block()
        self.code.builder.cbranch(condition.value, bailing_out, going_on)
        self._note_bailout(bailing_out)
        self.code.builder.position_at_end(going_on)

    def bail_out(self) -> Unreachable:
        """End this block in a bailout. The caller raises the result."""
        self._note_bailout(self.code.builder.block)
        return Unreachable()

    def _note_bailout(self, block: ir.Block) -> None:
        places = self.compilation.places
        if self.place not in places:
            places.append(self.place)
        self.bailouts.append(Bailout(block, 1 + places.index(self.place)))

    def refuse(self, refusal: Refusal) -> None:
        """Note a refusal. It counts only if it is still there at the fixed point."""
        refusal.place = refusal.place or self.place
        self.refusals.append(refusal)
        self.bail_out()

    def burn_fuel(self) -> None:
        """Count one turn of a loop."""
        self.has_loops = True
        self._spend(Slot.FUEL_USED, 1, self._fuel)

    def allocate(self, size: Word) -> Word:
        """The address of that many bytes of scratch memory, which last until the call ends."""
        aligned_size = (size + 15) & -16
        start = self._spend(Slot.SCRATCH_USED, aligned_size, self._scratch_bytes)
        scratch = self.code.load(self._address_of(Slot.SCRATCH_ADDRESS), POINTER)
        return self.code.offset(scratch, start)

    def allocate_small(self, size: int) -> Word:
        """The same, but on the stack the first time that a call comes here.

        Outside a loop that is the only time, and LLVM then keeps the bytes in registers.
        """
        code = self.code
        is_first = code.reserve(I1)
        self._at_the_start.store(I1(1), is_first.value)
        on_the_stack = code.reserve(ir.ArrayType(I64, size // 8))
        address = code.load(is_first, I1).choose(on_the_stack, self.allocate(code.constant(size)))
        code.store(is_first, code.constant(0, I1))
        return address

    def _spend(self, counter: Slot, amount: Word | int, limit: Word | int) -> Word:
        """Add to a counter, and return what it was."""
        self.speculatable = False
        before = self.code.load(self._address_of(counter), I64)
        self.code.store(self._address_of(counter), before + amount)
        self.bail_out_if(before + amount > limit)
        return before
