"""A seat as the kernel of one game is compiled for it."""

from typing import NamedTuple

from bench.kernel.jit.cache import cached
from bench.kernel.jit.processor import target
from bench.kernel.lanes.layout import Form
from bench.kernel.python.source import Source
from bench.kernel.seats import Seat
from groundwork.notices import Notify
from groundwork.rules import Rules


class StrategyCode(NamedTuple):
    text: str
    """LLVM's, of the two choosers. It suits any processor."""
    c_functions: list[str]
    """Those that it calls in the C library."""

    @classmethod
    def of(cls, seat: Seat, rules: Rules, notify: Notify) -> "StrategyCode":
        """For a strategy that the vector kernel has compiled."""
        source = Source.of(seat.spec.strategy, seat.spec.arguments(rules.pairs))
        form = Form.of(rules, lanes=1)

        def write() -> tuple[str, list[str]]:
            from bench.kernel.python.choosers import write_choosers

            module = write_choosers(source, form, target(), locate_bailouts=False).module
            called = [function.name for function in module.functions if function.is_declaration]
            return str(module), [name for name in called if not name.startswith("llvm.")]

        return cls(*cached((source.key, form), write, notify))


class Player(NamedTuple):
    """Specs that differ only in their numbers are one Player."""

    choosers: str
    notes: int
    has_capacity: bool
    forgets: bool
    slips: bool

    @classmethod
    def of(cls, seat: Seat, code: StrategyCode) -> "Player":
        spec = seat.spec
        notes = spec.strategy.notes
        return cls(code.text, notes, seat.has_capacity, bool(spec.forget), bool(spec.slip))
