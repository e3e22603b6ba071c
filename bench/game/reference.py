"""The reference engine: one game at a time, in plain Python. The kernel must agree with it."""

import numbers
from collections import Counter
from collections.abc import Iterable, Iterator

from bench.game.chance import Chance, Identity
from bench.game.recall import Recall
from bench.game.rules import Rules
from bench.game.table import Card, Guess, Table, deck
from strategies import PASS, Cards, Spec, View
from strategies.strategy import describe_exception


class Fault(Exception):
    """A strategy broke the rules. The message says who, and how."""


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
        self.spec, self.seat, self.table, self.chance = spec, seat, table, chance
        self.recall = Recall(spec, seat, rules, chance)
        self.arguments = spec.arguments(rules.pairs)

    def view(self) -> View:
        """What this player knows as a guess begins."""
        cards, guesses, remembered = self.table.cards, self.table.guesses, self.recall.positions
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
        )

    def guess(self) -> Guess:
        """Ask the strategy for two cards, and turn them."""
        view = self.view()
        choice = self._ask("first", view)
        if choice == PASS:
            if not view.can_pass:
                raise self.fault("passed without two singles (check view.can_pass)")
            return self.play_pass(view)
        first = self._pick(0, choice & view.table)
        view = self.view_after(view, first)
        choice = self._ask("second", view)
        if choice == PASS:
            raise self.fault("returned PASS from `second`, but only `first` may pass")
        return self.table.guess(first, self._pick(1, choice & view.table))

    def play_pass(self, view: View) -> Guess:
        first = self._pick(0, view.singles)
        second = self._pick(1, self.view_after(view, first).singles)
        return self.table.guess(first, second, passed=True)

    def _ask(self, role: str, view: View) -> Cards:
        try:
            choice = getattr(self.spec.strategy, role)(view, *self.arguments)
        except (Exception, SystemExit) as error:
            raise self.fault(f"raised {describe_exception(error)} in `{role}`") from error
        if isinstance(choice, bool) or not isinstance(choice, int | numbers.Integral):
            raise self.fault(f"returned {choice!r} from `{role}`, which is not a set of cards")
        return int(choice)

    def _pick(self, card: int, choice: Cards) -> int:
        candidates = sorted([place for place in self.table.face_down if choice >> place & 1])
        if not candidates:
            role = ("first", "second")[card]
            raise self.fault(f"named no card on the table in `{role}` (add `or view.table`)")
        return candidates[self.chance.pick(len(self.table.guesses), card, len(candidates))]

    def fault(self, deed: str) -> Fault:
        guess = len(self.table.guesses) + 1
        return Fault(f"{self.spec.label}, as Player {self.seat + 1} at guess {guess}, {deed}")


class Game:
    """The game that an identity stands for."""

    def __init__(self, seed: int, rules: Rules, p1: Spec, p2: Spec, game: int) -> None:
        self.identity = Identity(seed, rules, p1.label, p2.label, game)
        chance = Chance(self.identity)
        self.table = Table(deal(rules, chance))
        self.players = [
            Player(spec, seat, self.table, rules, chance) for seat, spec in enumerate((p1, p2))
        ]

    def play(self) -> Iterator[Guess]:
        """Play to the end, yielding each guess. Raises Fault if a strategy breaks the rules."""
        table, limit = self.table, self.identity.rules.guess_limit
        while not table.over:
            if len(table.guesses) == limit:
                raise Fault(
                    f"{self.identity.p1} and {self.identity.p2} kept a game going past "
                    f"{limit:,} guesses (one of them must turn unseen cards or take pairs)"
                )
            guess = self.players[table.seat].guess()
            for player in self.players:
                player.recall.watch(guess, len(table.guesses) - 1)
            yield guess

    def result(self) -> tuple[int, ...]:
        """Finish the game, and give its result in the order of `reports.rows.RESULTS`."""
        for _ in self.play():
            pass
        table = self.table
        return (*table.scores, len(table.guesses), *table.longest_streaks, table.stalemate)
