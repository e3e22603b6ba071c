"""What is noted of each guess on the reference engine: for rows, and for a spectator.

The kernel's records must agree with these.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from bench.game.coaching import die_of
from bench.game.narration import result_in_words
from bench.game.state import State
from bench.game.table import Guess, deck
from reports.guesses import NEVER, RECORD, Facts, Guesses
from reports.watched_game import WatchedGame, WatchedGuess
from strategies import Spec, at, count


class Recorder:
    """Makes guesses in a State that has not begun, and keeps a record of each."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._shown_in: dict[int, int] = {}
        """By position, the last guess that showed the card."""
        self._records: list[tuple[int, ...]] = []

    def make(self, guess: Guess) -> Facts:
        state = self._state
        view = state.view(guess.seat)
        known = set(state.recalls[guess.seat].positions)
        matches_of_first = self._matches_of(guess.first)
        shown_in = [self._shown_in[card] for card in matches_of_first & self._shown_in.keys()]
        facts = Facts(
            matched=guess.matched,
            passed=guess.passed,
            knew_a_pair=bool(view.pairs),
            knew_first=not view.unseen & at(guess.first),
            knew_second=not view.unseen & at(guess.second),
            knew_match_of_first=bool(known & matches_of_first),
            knew_match_of_second=bool(known & self._matches_of(guess.second)),
            match_was_shown=bool(shown_in),
        )
        fields = {
            "row": 0,
            "partner_lag": view.guesses - max(shown_in) if shown_in else NEVER,
            "seat": guess.seat,
            "first": guess.first,
            "second": guess.second,
            "facts": facts.code,
            "pairs_left": count(view.table) // 2,
            "singles": count(view.singles),
            "lead": view.my_score - view.their_score,
            "die": die_of(view.coin),
        }
        self._records.append(tuple(fields[name] for name in RECORD.names or ()))
        self._shown_in[guess.first] = view.guesses
        self._shown_in[guess.second] = view.guesses
        state.guess(guess.first, guess.second, passed=guess.passed)
        return facts

    def _matches_of(self, position: int) -> set[int]:
        others = self._state.face_down - {position}
        return {other for other in others if self._state.is_pair(position, other)}

    def guesses(self) -> Guesses:
        places_in_deck = {card: place for place, card in enumerate(deck(self._state.rules))}
        layout = [places_in_deck[card] for card in self._state.cards]
        return Guesses(np.array(self._records, RECORD), np.array([layout], np.uint8))


def record(state: State, guesses: Iterable[Guess]) -> Guesses:
    """The records of a game's guesses, given its State as it was before the first."""
    recorder = Recorder(state)
    for guess in guesses:
        recorder.make(guess)
    return recorder.guesses()


def watch(specs: Sequence[Spec], played: State, fault: str = "") -> WatchedGame:
    """Repeat the guesses of a game. Its strategies are not called again.

    Args:
        specs: By seat.
        fault: The words for the fault that ended the game, if one did.
    """
    identity = played.identity
    state = State(identity.seed, played.rules, specs, identity.game)
    recorder = Recorder(state)
    guesses = []
    for guess in played.guesses:
        before = [set(recall.positions) for recall in state.recalls]
        facts = recorder.make(guess)
        changes = [
            sorted(known.symmetric_difference(recall.positions))
            for known, recall in zip(before, state.recalls, strict=True)
        ]
        guesses.append(WatchedGuess(guess.seat, guess.first, guess.second, facts, changes))
    return WatchedGame(
        seed=identity.seed,
        rules=state.rules,
        seating=identity.seating,
        number=identity.game,
        faces=[card.face for card in state.cards],
        guesses=guesses,
        ending=fault or " ".join(result_in_words(state)),
        is_faulty=bool(fault),
        face_up=played.face_up,
        agents=tuple(seat for seat, spec in enumerate(specs) if spec.is_agent),
    )
