"""The state of the game that an identity stands for: its table, its chance and what seats know."""

from collections import Counter
from collections.abc import Iterable, Sequence

from bench.game.chance import Chance, Identity
from bench.game.recall import Recall
from bench.game.table import Card, CardTable, Guess, deck
from groundwork.rules import Rules
from strategies import Cards, Spec, View, at, count, neighbours


def deal(rules: Rules, chance: Chance) -> list[Card]:
    """Shuffle the places on the table, and lay the deck on them in order."""
    places = list(range(rules.cards))
    for index, other in enumerate(chance.swaps(len(places))):
        places[index], places[other] = places[other], places[index]
    return [card for _, card in sorted(zip(places, deck(rules), strict=True))]


def as_cards(positions: Iterable[int]) -> Cards:
    return sum([1 << position for position in positions])


def _cards_of(guess: Guess | None) -> Cards:
    return 1 << guess.first | 1 << guess.second if guess else 0


class State(CardTable):
    """A table whose players remember.

    `seat` is to move and `view` is what a seat sees. The moves are `turn` and `pass_`.
    """

    def __init__(self, seed: int, rules: Rules, specs: Sequence[Spec], game: int) -> None:
        """The specs give each seat its label and recall. Their strategies are never called."""
        assert len(specs) == rules.players
        self.identity = Identity(seed, rules, tuple(spec.label for spec in specs), game)
        self.chance = Chance(self.identity)
        super().__init__(deal(rules, self.chance), rules)
        self.recalls = [Recall(spec, seat, rules, self.chance) for seat, spec in enumerate(specs)]
        self._slips = [spec.slip for spec in specs]
        self._last_guess_by: dict[int, Guess] = {}
        self._opening_views: dict[int, View] = {}

    @property
    def card(self) -> int:
        """Which card of the guess comes next: 0 or 1."""
        return 0 if self.face_up is None else 1

    def view(self, seat: int) -> View:
        """What the player in a seat knows now. The kernel's `LaneView` must agree with this."""
        if seat not in self._opening_views:
            self._opening_views[seat] = self._opening_view(seat)
        view = self._opening_views[seat]
        if self.face_up is None:
            return view
        recall = self.recalls[seat]
        face_up = at(self.face_up)
        match = [place for place in recall.positions if self.is_pair(self.face_up, place)]
        return view._replace(
            table=view.table & ~face_up,
            unseen=view.unseen & ~face_up,
            singles=view.singles & ~face_up,
            pairs=view.pairs & ~face_up,
            match=as_cards(match) & ~face_up,
            face_up=face_up,
            face_up_was_unseen=self.face_up not in recall.positions,
            seen_at=recall.seen_at(without=self.face_up),
        )

    def _opening_view(self, seat: int) -> View:
        """What that player knew as this guess began. `view` takes out a card that is face up."""
        recall = self.recalls[seat]
        remembered = recall.positions
        copies = Counter([self.cards[place].pair for place in remembered])
        singles = as_cards([place for place in remembered if copies[self.cards[place].pair] == 1])
        table = as_cards(self.face_down)
        known = as_cards(remembered)
        last_guess = self.guesses[-1] if self.guesses else None
        other_scores = self.scores[seat + 1 :] + self.scores[:seat]
        return View(
            table=table,
            unseen=table & ~known,
            singles=singles,
            pairs=known & ~singles,
            last_guess=_cards_of(last_guess),
            my_last_guess=_cards_of(self._last_guess_by.get(seat)),
            my_score=self.scores[seat],
            their_score=max(other_scores, default=0),
            columns=self.rules.columns,
            can_pass=self.rules.allows_passes and count(singles) >= 2,
            opponent_passed=last_guess is not None and last_guess.passed,
            coin=self.chance.coin(len(self.guesses)),
            by_rank=self.rules.by_rank,
            extra_turn=self.rules.extra_turn,
            guesses=len(self.guesses),
            seen_at=recall.seen_at(),
            players=self.rules.players,
            scores=(self.scores[seat], *other_scores),
        )

    def pass_(self) -> Guess:
        """Turn two of the mover's singles, which shows nothing new."""
        view = self.view(self.seat)
        if view.face_up or not view.can_pass:
            raise ValueError("A pass takes a whole guess, two singles and an opponent.")
        self.turn(self._pick(view.singles))
        self.turn(self._pick(view.singles), passing=True)
        return self.guesses[-1]

    def reach_for(self, cards: Cards) -> int:
        """The position that the mover turns for a set: one of it at random, unless they slip."""
        aim = self._pick(cards)
        slip = self._slips[self.seat]
        guess = len(self.guesses)
        may_slip = slip and aim in self.recalls[self.seat].positions
        if not (may_slip and self.chance.slips(guess, self.card, slip)):
            return aim
        near = self._face_down_among(neighbours(self.view(self.seat), at(aim))) or [aim]
        return near[self.chance.slip_to(guess, self.card, len(near))]

    def _pick(self, cards: Cards) -> int:
        candidates = self._face_down_among(cards)
        return candidates[self.chance.pick(len(self.guesses), self.card, len(candidates))]

    def _face_down_among(self, cards: Cards) -> list[int]:
        return sorted([place for place in self.face_down if cards >> place & 1])

    def _end_guess(self, guess: Guess) -> None:
        for recall in self.recalls:
            recall.watch(guess, len(self.guesses))
        self._last_guess_by[guess.seat] = guess
        self._opening_views.clear()
        super()._end_guess(guess)
