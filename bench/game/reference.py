"""The reference engine: one game at a time, in plain Python. The kernel must agree with it."""

import contextlib
import numbers
import reprlib
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from types import FrameType
from typing import Any

from bench.game.chance import Chance, Identity
from bench.game.faults import Fault, fault_at, overdue_at
from bench.game.notes import Notes
from bench.game.numba_arguments import numba_notes, numba_view
from bench.game.patience import Limit
from bench.game.printout import Printout
from bench.game.recall import Recall
from bench.game.rules import Rules
from bench.game.supervision import Overdue, Supervisor
from bench.game.table import Card, Guess, Table, deck
from reports.rows import GameResult
from strategies import BUILT_IN, PASS, Cards, Spec, View, hints, neighbours
from strategies.strategy import ROLES


def deal(rules: Rules, chance: Chance) -> list[Card]:
    """Shuffle the places on the table, and lay the deck on them in order."""
    places = list(range(rules.cards))
    for index, other in enumerate(chance.swaps(len(places))):
        places[index], places[other] = places[other], places[index]
    return [card for _, card in sorted(zip(places, deck(rules), strict=True))]


def as_cards(positions: Iterable[int]) -> Cards:
    return sum([1 << position for position in positions])


class Player:
    """A strategy in a seat, with a memory of its own."""

    def __init__(self, spec: Spec, seat: int, table: Table, rules: Rules, chance: Chance) -> None:
        self.rules = rules
        self.spec = spec
        self.seat = seat
        self.table = table
        self.chance = chance
        self.recall = Recall(spec, seat, rules, chance)
        self.arguments = spec.arguments(rules.pairs)
        self._is_numba = spec.strategy.is_numba
        if count := spec.strategy.notes:
            self.arguments += (numba_notes(count) if self._is_numba else Notes([0] * count),)
        self.supervisor = Supervisor()

    def view(self) -> View:
        """What this player knows as a guess begins."""
        cards = self.table.cards
        guesses = self.table.guesses
        remembered = self.recall.positions
        copies = Counter([cards[position].pair for position in remembered])
        singles = [position for position in remembered if copies[cards[position].pair] == 1]
        last = guesses[-1] if guesses else None
        mine = next((guess for guess in reversed(guesses) if guess.seat == self.seat), None)
        return View(
            table=as_cards(self.table.face_down),
            unseen=as_cards(self.table.face_down.difference(remembered)),
            singles=as_cards(singles),
            pairs=as_cards(set(remembered).difference(singles)),
            last_guess=as_cards([last.first, last.second] if last else []),
            my_last_guess=as_cards([mine.first, mine.second] if mine else []),
            my_score=self.table.scores[self.seat],
            their_score=self.table.scores[1 - self.seat],
            columns=self.rules.columns,
            can_pass=len(singles) >= 2,
            opponent_passed=last is not None and last.passed,
            coin=self.chance.coin(len(guesses)),
            by_rank=self.rules.by_rank,
            extra_turn=self.rules.extra_turn,
            guesses=len(guesses),
            seen_at=self.recall.seen_at(),
        )

    def view_after(self, view: View, first: int) -> View:
        """The same View once the first card is face up."""
        face_up = as_cards([first])
        others = (position for position in self.recall.positions if position != first)
        return view._replace(
            table=view.table & ~face_up,
            unseen=view.unseen & ~face_up,
            singles=view.singles & ~face_up,
            pairs=view.pairs & ~face_up,
            match=as_cards(other for other in others if self.table.is_pair(first, other)),
            face_up=face_up,
            face_up_was_unseen=first not in self.recall.positions,
            seen_at=self.recall.seen_at(without=first),
        )

    def guess(self) -> Guess:
        """Ask the strategy for two cards, and turn them."""
        view = self.view()
        choice = self._ask("first", view)
        if choice == PASS:
            if not view.can_pass:
                raise self.fault(
                    "passed without two singles (check view.can_pass) in `first`"
                    + self._where("first", view)
                )
            return self.play_pass(view)
        first = self._turn(0, choice, view)
        view = self.view_after(view, first)
        choice = self._ask("second", view)
        if choice == PASS:
            raise self.fault(
                "returned PASS from `second`, but only `first` may pass"
                + self._where("second", view)
            )
        return self.table.guess(first, self._turn(1, choice, view))

    def play_pass(self, view: View) -> Guess:
        first = self._pick(0, view.singles)
        second = self._pick(1, self.view_after(view, first).singles)
        return self.table.guess(first, second, passed=True)

    def _ask(self, role: str, view: View) -> Cards:
        mark = self.supervisor.mark
        mark.guess = view.guesses
        mark.seat = self.seat
        mark.card = ROLES.index(role)
        given = numba_view(view) if self._is_numba else view
        try:
            choice = self.supervisor.call(getattr(self.spec.strategy, role), given, *self.arguments)
        except KeyboardInterrupt:
            raise
        except Overdue as error:
            limit = self.supervisor.passed or Limit.COMPUTING
            raise overdue_at(
                self.chance.identity, self.seat, view.guesses, role, limit, hints.own_place(error)
            ) from None
        except BaseException as error:
            deed = f"raised {hints.describe_exception(error)} in `{role}`"
            raise self.fault(deed, hints.hint_for(error)) from error
        if isinstance(choice, bool) or not isinstance(choice, int | numbers.Integral):
            deed = f"returned {reprlib.repr(choice)} from `{role}`{self._where(role, view)}"
            raise self.fault(f"{deed}, which is not a set of cards", hints.hint_for_answer(choice))
        return int(choice)

    def _where(self, role: str, view: View) -> str:
        """The line that answered, found by asking again; with notes or numba, the first."""
        function = getattr(self.spec.strategy, role)
        if not (code := getattr(function, "__code__", None)):
            return ""
        lines = [code.co_firstlineno]
        tracer = sys.gettrace()

        def trace(frame: FrameType, event: str, _: object) -> Any:
            if event == "return" and frame.f_code is code:
                lines.append(frame.f_lineno)
            return trace

        if not (self.spec.strategy.notes or self._is_numba):
            sys.settrace(trace)
            with contextlib.suppress(Exception, SystemExit, Overdue):
                self.supervisor.call(function, view, *self.arguments)
            sys.settrace(tracer)
        return f" ({hints.quote_line(code.co_filename, lines[-1])})"

    def _turn(self, card: int, choice: Cards, view: View) -> int:
        """Pick one of the cards named, and perhaps slip to its neighbour."""
        if not choice & view.table:
            role = ("first", "second")[card]
            deed = f"named no card on the table in `{role}`{self._where(role, view)}"
            raise self.fault(deed, hints.hint_for_empty(choice, view))
        aim = self._pick(card, choice & view.table)
        remembered = self.spec.slip and aim in self.recall.positions
        if remembered and self.chance.slips(view.guesses, card, self.spec.slip):
            near = self._positions(neighbours(view, as_cards([aim]))) or [aim]
            return near[self.chance.slip_to(view.guesses, card, len(near))]
        return aim

    def _positions(self, cards: Cards) -> list[int]:
        return sorted([place for place in self.table.face_down if cards >> place & 1])

    def _pick(self, card: int, cards: Cards) -> int:
        candidates = self._positions(cards)
        return candidates[self.chance.pick(len(self.table.guesses), card, len(candidates))]

    def fault(self, deed: str, hint: str = "") -> Fault:
        return fault_at(self.chance.identity, self.seat, len(self.table.guesses), deed, hint)


class Game:
    """The game that an identity stands for."""

    def __init__(self, seed: int, rules: Rules, specs: Sequence[Spec], game: int) -> None:
        self.identity = Identity(seed, rules, tuple(spec.label for spec in specs), game)
        chance = Chance(self.identity)
        self.table = Table(deal(rules, chance), rules.extra_turn)
        self.players = [
            Player(spec, seat, self.table, rules, chance) for seat, spec in enumerate(specs)
        ]

    def supervised(self, printout: Printout | None = None) -> AbstractContextManager[None]:
        """Play within this, for a seed to repeat and a call to end whatever the strategies do."""
        if all(player.spec.strategy in BUILT_IN for player in self.players):
            return contextlib.nullcontext()
        supervisor = Supervisor(printout)
        supervisor.mark.game = self.identity.game
        for player in self.players:
            player.supervisor = supervisor
        return supervisor.watching(self.players[0].chance.seed_for_generators())

    def _overlong(self) -> Fault:
        """It is the fault of whoever kept the game going without passing."""
        seats = sorted({guess.seat for guess in self.table.guesses[-100:] if not guess.passed})
        who = " and ".join(dict.fromkeys(self.players[seat].spec.label for seat in seats))
        return Fault(
            f"{who} kept a game going past {len(self.table.guesses):,} guesses",
            self.identity,
            tuple(seats),
            "A strategy must sooner or later turn unseen cards, take pairs or return PASS.",
        )

    def play(self) -> Iterator[Guess]:
        """Play to the end, yielding each guess. Raises Fault if a strategy breaks the rules."""
        table = self.table
        limit = self.identity.rules.guess_limit
        while not table.over:
            if len(table.guesses) == limit:
                raise self._overlong()
            guess = self.players[table.seat].guess()
            for player in self.players:
                player.recall.watch(guess, len(table.guesses) - 1)
            yield guess

    def result(self, printout: Printout | None = None) -> GameResult:
        """Finish the game, and give its row."""
        with self.supervised(printout):
            for _ in self.play():
                pass
        return self.row()

    def row(self) -> GameResult:
        table = self.table
        return GameResult(
            tuple(table.scores), tuple(table.longest_streaks), len(table.guesses), table.stalemate
        )
