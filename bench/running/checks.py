"""How a run checks its engine against Python as it goes. All is counted, and nothing timed."""

import itertools
from collections import Counter

from bench.engines.engine import Engine
from bench.engines.kernel import MOST_TALLIED_GAMES
from bench.errors import EngineMismatchError, UnrepeatableError
from bench.game.coaching import coaching_of
from bench.game.faults import Fault
from bench.running.batches import Played
from groundwork.labels import Seating
from strategies import BUILT_IN, Spec

FEWEST_GAMES = 3
VIEWS = 10_000
VIEWS_WITH_LOOPS = 4_000
"""For each loaded strategy that is compiled. With loops, its Python may be very slow."""
_GAMES_FOR_A_FURTHER_VIEW = 4_000
_FEWEST_VIEWS_AT_ONCE = 2_000  # recording costs much the same for few lanes as for all
_FEWEST_GAMES_AT_ONCE = 16


def _kind_of(spec: Spec) -> object:
    """Specs of one kind use the same parts of an engine."""
    recall = spec.capacity is None, not spec.forget, not spec.slip
    return spec.strategy, recall, not coaching_of(spec)


class Checks:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._job = engine.job
        self.games = 0
        """How many the reference engine has replayed."""
        self.views = Counter[str]()
        """How many have been compared, by strategy."""
        self._games_played = Counter[str]()
        self._kinds: set[object] = set()
        self._seatings = max(2, 2 * len(self._job.specs) - 2)

    def check(self, played: Played) -> None:
        matchup = played.batch.matchup
        seating = matchup.seating
        specs = self._engine.seated(seating)
        for seat, spec in enumerate(specs):
            is_a_users_own = spec.strategy not in BUILT_IN and not coaching_of(spec)
            if is_a_users_own and self._engine.is_compiled(spec.label):
                self._compare_views(played, seat)
        kinds = {(matchup.rules, _kind_of(spec)) for spec in specs}
        wanted = max(FEWEST_GAMES - self.games, int(not kinds <= self._kinds))
        self._kinds |= kinds
        for game, result in itertools.islice(played.samples.items(), wanted):
            try:
                if self._engine.result(matchup, game) != result:
                    raise self._difference(seating, game, "came out differently")
                if game in played.sampled_guesses:
                    self._compare_guesses(played, game)
            except Fault as fault:
                raise self._difference(seating, game, f"had a fault ({fault})") from None
            self.games += 1

    def _compare_guesses(self, played: Played, game: int) -> None:
        matchup = played.batch.matchup
        _, expected = self._engine.by_the_reference(matchup, [game], recorded=True)
        assert expected
        if expected.records.tolist() != played.sampled_guesses[game].tolist():
            raise self._difference(matchup.seating, game, "had other guesses")

    def _compare_views(self, played: Played, seat: int) -> None:
        """Compare compiled code with Python on some of a batch's Views.

        Each batch gets a part of the Views, so that several opponents are covered.
        """
        assert played.tally
        matchup, games = played.batch
        label = matchup.seating[seat]
        name = self._engine.specs[label].strategy.name
        # A batch counts as no larger than a CPU's, or Python could not keep up with a GPU.
        self._games_played[name] += min(len(games), MOST_TALLIED_GAMES)
        at_first = VIEWS_WITH_LOOPS if self._engine.has_loops(label) else VIEWS
        due = at_first + self._games_played[name] // _GAMES_FOR_A_FURTHER_VIEW - self.views[name]
        if due < _FEWEST_VIEWS_AT_ONCE and self.views[name] >= at_first:
            return
        wanted = max(_FEWEST_VIEWS_AT_ONCE, min(due, at_first // self._seatings))
        # A player sees about one View for each guess of the game.
        enough_games = 1 + wanted * len(games) // played.tally.guesses.sum
        some_games = games[: max(_FEWEST_GAMES_AT_ONCE, enough_games)]
        self.views[name] += self._engine.compare_views(matchup, seat, some_games, wanted)

    def _difference(self, seating: Seating, game: int, what: str) -> Exception:
        """Where Python ran a strategy on both engines, it is the strategy that differed."""
        in_python = [
            label for label in dict.fromkeys(seating) if not self._engine.is_compiled(label)
        ]
        if in_python:
            sign = f"the game {what} when it was played again"
            return UnrepeatableError.of(in_python, seating, game, sign)
        what = f"{what} on the reference engine"
        return EngineMismatchError.of(self._job.seed, seating, game, what)
