"""Find the entrants that make the same moves, whom only luck would rank apart."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from bench.engines.engine import ReferenceEngine
from bench.entrants.roster import Roster
from bench.entrants.tasks import TournamentSettings, with_recall
from bench.game.faults import Fault
from bench.game.pairing import paired
from bench.processes.worker import own_status
from bench.processes.workers import Workers
from bench.running.lineups import orders_of
from groundwork.labels import RunsAs
from reports.stats.inference import Estimate
from strategies import PASS, Cards, Spec, Strategy, View
from strategies.builtin.simple import MEMORY

_FIRST_DEALS = 2
_MOST_DEALS = 50
_GAMES_ON_A_DEAL = 4


def _erratic_first(view: View) -> Cards:
    if view.can_pass and view.coin < 0.2:
        return PASS
    return view.table if view.coin < 0.4 else view.pairs or view.unseen


def _erratic_second(view: View) -> Cards:
    return view.match or (view.singles if view.coin > 0.7 else 0) or view.unseen or view.table


_ERRATIC = Strategy("an-erratic-opponent", _erratic_first, _erratic_second)
"""It brings about positions that `memory` never does."""


@dataclass(frozen=True)
class Audition:
    """Games in which every entrant has the same deals, chance and opponents."""

    settings: TournamentSettings
    label: str
    deals: range

    def __call__(self) -> bytes | None:
        """A digest of all the moves; None after a fault."""
        catalog = self.settings.catalog()
        own = paired(catalog.spec(self.label))
        opponents = [with_recall(Spec(one), self.settings.recall) for one in (MEMORY, _ERRATIC)]
        seatings = [seats for other in opponents for seats in orders_of((own.label, other.label))]
        seatings.sort(key=lambda seats: seats.index(own.label))
        digest = hashlib.sha256()
        with ReferenceEngine(self.settings.job_of(catalog, [own, *opponents])) as engine:
            own_status().playing = True
            for seating in seatings:
                for number in self.deals:
                    game = engine.game(engine.job.matchup(seating), number)
                    try:
                        game.result()
                    except Fault:
                        return None
                    digest.update(repr(game.state.guesses).encode())
        return digest.digest()


def _are_near(below: Estimate, above: Estimate) -> bool:
    by_chance = 2 * (below.high - below.value + above.value - above.low)
    return above.value - below.value <= by_chance


def _near_each_other(labels: list[str], scores: Mapping[str, Estimate]) -> list[list[str]]:
    """Runs of several, split wherever chance cannot explain a gap between two scores."""
    runs: list[list[str]] = []
    for label in sorted(labels, key=scores.__getitem__):
        if runs and _are_near(scores[runs[-1][-1]], scores[label]):
            runs[-1].append(label)
        else:
            runs.append([label])
    return [run for run in runs if len(run) > 1]


def playing_alike(
    scores: Mapping[str, Estimate],
    roster: Roster,
    slow_games: int,
    workers: Workers,
    should_stop: Callable[[], bool],
) -> list[list[str]]:
    """Groups of the ranked. A few games tell most apart, and the rest play more."""
    compiled = roster.playing(RunsAs.COMPILED).keys()
    slow_deals = min(max(slow_games // _GAMES_ON_A_DEAL, 2 * _FIRST_DEALS), _MOST_DEALS)
    groups = _near_each_other(list(scores), scores)
    for is_first in True, False:
        auditions = []
        for group in groups:
            most = _MOST_DEALS if compiled >= set(group) else slow_deals
            deals = range(_FIRST_DEALS) if is_first else range(_FIRST_DEALS, most)
            auditions += [Audition(roster.settings, label, deals) for label in group]
        digests = workers.answers(auditions, should_stop, roster.budget)
        by_digest = defaultdict(list)
        for audition, digest in zip(auditions, digests, strict=True):
            if isinstance(digest, bytes):
                by_digest[digest].append(audition.label)
        groups = [run for same in by_digest.values() for run in _near_each_other(same, scores)]
    return groups
