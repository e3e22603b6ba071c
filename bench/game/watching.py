"""Go through a played game again, to note what a spectator is shown of each guess."""

from collections.abc import Sequence

from bench.game.narration import result_in_words
from bench.game.recording import Recorder
from bench.game.state import State
from reports.watched_game import WatchedGame, WatchedGuess
from strategies import Spec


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
