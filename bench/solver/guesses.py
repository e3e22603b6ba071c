"""What one guess of a strategy leads to, and with what chances."""

import contextlib
import functools
import numbers
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from bench.game.faults import Fault, Raised
from bench.game.supervision import Overdue, Supervisor
from bench.solver.positions import MATCH, PAIRED, SINGLE, UNSEEN, Outcome, Position, second_cards
from bench.solver.symbolic import (
    Kind,
    KindSet,
    ScoreRead,
    Unknowable,
    Unknown,
    UnknownList,
    refusals,
)
from bench.solver.vetting import AnsweredView, Vetting
from groundwork.rules import Rules, Tool
from strategies import BUILT_IN, PASS, Spec, View, count
from strategies.hints import describe_exception
from strategies.homes import move_to

FACE_UP = 1 << Kind.FACE_UP
_TABLE = UNSEEN | SINGLE | PAIRED | MATCH
UNEQUAL_RECALL = "their recall differs, and the solver needs both players to know the same"
_UNLIKE_THE_REAL = (
    "answers a real View otherwise than the solver's stand-in for it (look for chance, a caught "
    "exception, or a test of a value's type)"
)
_SCORE = Unknown(ScoreRead())
_SCORES = UnknownList(ScoreRead())
_LAST_GUESS = Unknown(Unknowable("makes a choice that depends on position (the last guess)"))
_UNTRACKED: dict[str, object] = {
    **{name: Unknown(Unknowable(f"reads view.{name}")) for name in View._fields},
    "last_guess": _LAST_GUESS,
    "my_last_guess": _LAST_GUESS,
    "seen_at": UnknownList(Unknowable("reads view.seen_at, as newest and oldest do")),
}
"""What stands for each field of the View, unless the chain knows its value."""
_USUAL = View()


class _FirstCard(NamedTuple):
    """One way to turn the first card of a guess."""

    kind: int
    cards: int
    """How many are like it."""
    stage: int
    """That of its pair."""
    sizes: tuple[int, int, int, int]
    """The unseen, single, paired and matching cards that it leaves."""


class Chooser(Protocol):
    def outcome(self, position: Position, passed: bool, score: int | None) -> Outcome:
        """Raises ScoreRead if `score` is None and matters, Unknowable, or Fault."""


class Oracle:
    """Asks one spec's two functions, and remembers the answers."""

    def __init__(self, spec: Spec, rules: Rules, supervisor: Supervisor) -> None:
        self._spec = spec
        self._rules = rules
        self.capacity = capacity_of(spec, rules)
        self._arguments = spec.arguments(rules.pairs)
        self._supervisor = supervisor
        self._answers = functools.cache(self._work_out)
        self._vetting = None if spec.strategy in BUILT_IN else Vetting(spec, rules, supervisor)

    def outcome(self, position: Position, passed: bool, score: int | None) -> Outcome:
        try:
            if self._objection:
                raise Unknowable(self._objection)
            outcome = self._answers(position, passed, score)
        except Unknowable as error:
            raise Unknowable(f"{self._spec.label} {error}") from None
        if outcome is None:
            raise ScoreRead
        return outcome

    def forget(self) -> None:
        self._answers.cache_clear()

    @functools.cached_property
    def _objection(self) -> str:
        """Why its answers to stand-ins do not hold in real games, if that is so."""
        try:
            calls = self._vetting.real_calls() if self._vetting else []
        except Unknowable as cause:
            return str(cause)
        return "" if all(map(self._is_foreseen, calls)) else _UNLIKE_THE_REAL

    def _is_foreseen(self, call: AnsweredView) -> bool:
        view, answer = call
        by_kind = [view.unseen, view.singles & ~view.match, view.pairs & ~view.match, view.match]
        taken = sum(view.scores)
        sizes = *map(count, by_kind), count(view.face_up), 2 * taken
        match_is = PAIRED if view.match & view.pairs else SINGLE
        common = self._common(taken, view.can_pass, view.opponent_passed, view.my_score)
        role = "second" if view.face_up else "first"
        try:
            kinds = self._ask(role, sizes, match_is, view.face_up_was_unseen, common)
        except (Unknowable, Fault):
            return True  # the chain refuses such a position itself, if it can arise
        if kinds is None:
            return answer == PASS
        foreseen = sum(cards for kind, cards in enumerate(by_kind) if kinds >> kind & 1)
        return answer != PASS and answer & view.table == foreseen

    def _common(
        self, taken: int, can_pass: bool, passed: bool, score: int | None
    ) -> dict[str, object]:
        """The fields that both calls of a guess share."""
        return _UNTRACKED | {
            "my_score": _SCORE if score is None else score,
            "their_score": _SCORE if score is None else taken - score,
            "scores": _SCORES if score is None else (score, taken - score)[: self._rules.players],
            "players": self._rules.players,
            "columns": self._rules.columns,
            "can_pass": can_pass,
            "opponent_passed": passed,
            "by_rank": self._rules.by_rank,
            "extra_turn": self._rules.extra_turn,
        }

    def _work_out(self, position: Position, passed: bool, score: int | None) -> Outcome | None:
        taken = self._rules.pairs - sum(position)
        can_pass = self._rules.allows_passes and position.half_seen >= 2
        common = self._common(taken, can_pass, passed, score)
        try:
            with self._vetting.refusing_chance() if self._vetting else contextlib.nullcontext():
                return self._guess(position, 2 * taken, common)
        except ScoreRead:
            return None

    def _guess(self, position: Position, taken: int, common: dict[str, object]) -> Outcome:
        hidden, half_seen, known = position
        unseen = 2 * hidden + half_seen
        singles = half_seen
        paired = 2 * known
        chosen = self._ask("first", (unseen, singles, paired, 0, 0, taken), 0, False, common)
        if known and chosen != PAIRED:
            self._refuse_under_a_capacity("pair")
        if chosen is None:
            if not self._rules.allows_passes:
                raise self._fault("passes, which a player alone cannot do")
            if not common["can_pass"]:
                raise self._fault("passes without two singles")
            return Outcome(passes=True)

        firsts = [
            _FirstCard(UNSEEN, 2 * hidden, 0, (unseen - 1, singles, paired, 0)),
            _FirstCard(UNSEEN, half_seen, 1, (unseen - 1, singles - 1, paired, 1)),
            _FirstCard(SINGLE, singles, 1, (unseen, singles - 1, paired, 0)),
            _FirstCard(PAIRED, paired, 2, (unseen, singles, paired - 2, 1)),
        ]
        firsts = [first for first in firsts if first.kind & chosen and first.cards]
        candidates = sum(first.cards for first in firsts)
        changes = []
        for kind, cards, stage, sizes in firsts:
            match_is = PAIRED if kind == PAIRED else SINGLE
            second = self._ask("second", (*sizes, 1, taken), match_is, kind == UNSEEN, common)
            if second is None:
                raise self._fault("returns PASS from `second`")
            if sizes[Kind.MATCH] and second != MATCH:
                self._refuse_under_a_capacity("match")
            seconds = second_cards(position, kind, stage, second)
            share = cards / candidates / sum(count for count, *_ in seconds)
            changes += [(after, matched, share * count) for count, after, matched in seconds]
        return Outcome.of(position, changes, self.capacity)

    def _refuse_under_a_capacity(self, left_lying: str) -> None:
        """With known pairs left lying, it would matter how old each card is."""
        if self.capacity is not None:
            raise Unknowable(
                f"does not always take a {left_lying} that it remembers, and under a capacity "
                "the solver needs that"
            )

    def _ask(
        self, role: str, sizes: tuple[int, ...], match_is: int, was_unseen: bool, common: Any
    ) -> int | None:
        """The kinds of card that a function names; None for a pass."""
        cards = KindSet.everything(*sizes)
        fields = common | {
            "table": cards.only(_TABLE),
            "unseen": cards.only(UNSEEN),
            "singles": cards.only(SINGLE | MATCH if match_is == SINGLE else SINGLE),
            "pairs": cards.only(PAIRED | MATCH if match_is == PAIRED else PAIRED),
            "match": cards.only(MATCH),
            "face_up": cards.only(FACE_UP),
            "face_up_was_unseen": was_unseen,
        }
        view = View(**fields)
        refusals.clear()
        try:
            choice = self._call(role, view)
        except Overdue:
            raise self._fault(f"does not return from `{role}`") from None
        except (Exception, SystemExit):
            self._refuse_a_fault_with_real_cards(role, view)
            cards.refuse()  # the stand-ins were the cause
        if refusals:
            raise refusals[0]  # the strategy caught it
        if self._vetting and not self._is_alike_with_real_cards(role, view, cards, choice):
            raise Unknowable(_UNLIKE_THE_REAL)
        if not isinstance(choice, Unknown):
            if isinstance(choice, bool) or not isinstance(choice, numbers.Integral):
                raise self._fault(f"returns {choice!r} from `{role}`, which is not a set of cards")
            if int(choice) == PASS:
                return None
        if not (kinds := cards.kinds_of(choice) & _TABLE):
            raise self._fault(f"names no card on the table in `{role}`")
        return kinds

    def _call(self, role: str, view: View) -> Any:
        move_to(self._spec.strategy.home)
        return self._supervisor.call(getattr(self._spec.strategy, role), view, *self._arguments)

    def _is_alike_with_real_cards(
        self, role: str, view: View, cards: KindSet, choice: object
    ) -> bool:
        example = _example_of(view)
        try:
            answer = self._call(role, example)
        except (Overdue, Exception, SystemExit):
            return False
        if not isinstance(choice, Unknown):
            return type(answer) is type(choice) and repr(answer) == repr(choice)
        foreseen = cards.only(cards.kinds_of(choice) & _TABLE).example()
        return isinstance(answer, numbers.Integral) and int(answer) & example.table == foreseen

    def _refuse_a_fault_with_real_cards(self, role: str, view: View) -> None:
        if isinstance(view.my_score, Unknown):
            raise ScoreRead  # to be asked again with each score that can arise
        try:
            with contextlib.suppress(Overdue):
                self._call(role, _example_of(view))
        except (Exception, SystemExit) as error:
            fault = self._fault(f"raises {describe_exception(error)} in `{role}`")
            fault.raised = Raised(error)
            raise fault from error

    def _fault(self, deed: str) -> Fault:
        return Fault(f"in a position that can arise, {self._spec.label} {deed}")


def _example_of(view: View) -> View:
    """A real View of one of the layouts that the stand-ins speak for."""
    fields: list[Any] = list(view)
    for index, field in enumerate(fields):
        if isinstance(field, Unknown):
            fields[index] = field.example() if isinstance(field, KindSet) else _USUAL[index]
    return View(*fields)


def capacity_of(spec: Spec, rules: Rules) -> int | None:
    """None also for a capacity that holds the whole table."""
    return None if spec.capacity is None or spec.capacity >= rules.cards else spec.capacity


def why_unknown(rules: Rules) -> str:
    """Why the solver knows nothing of these rules; or nothing."""
    if rules.by_rank:
        return "by rank four cards are alike, and the solver counts only pairs"
    unknown = rules.unknown_to(Tool.SOLVER)
    return unknown and f"the solver does not know {unknown}"


def why_unsolvable(spec: Spec, rules: Rules) -> str | None:
    """Why the chain cannot apply, whatever the spec's functions do."""
    if spec.is_agent:
        return "it is an agent, whose own memory the solver cannot know"
    if cause := why_unknown(rules):
        return cause
    if spec.forget:
        return "it forgets by chance, and the solver does not track which cards each player keeps"
    if spec.slip:
        return "a slip depends on where the cards lie, which the solver does not track"
    if spec.strategy.is_numba:
        return "numba runs it, and the solver can ask only Python; remove @numba.njit for this"
    return "notes hold a past that the solver does not track" if spec.strategy.notes else None


@contextlib.contextmanager
def asking(specs: Iterable[Spec], rules: Rules) -> Iterator[dict[str, Oracle]]:
    """An Oracle for each label, whose calls cannot hang."""
    supervisor = Supervisor()
    oracles = {spec.label: Oracle(spec, rules, supervisor) for spec in specs}
    with supervisor.watching(0):
        yield oracles
