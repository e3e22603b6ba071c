"""Play some of a tournament's games again, in workers, for each author's feedback.

The ranking is settled by then, so asking for feedback changes no result.
"""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass

from bench.engines.engine import ReferenceEngine
from bench.entrants.roster import Roster
from bench.entrants.tasks import SlowPairing, TournamentSettings
from bench.game.faults import Fault
from bench.game.recording import watch
from bench.processes.worker import own_status
from bench.processes.workers import Workers
from bench.running.batches import Keep, Played
from bench.running.lineups import matchups_of, orders_of
from bench.running.plan import Batch
from bench.running.session import Session
from bench.search.advice import advise, games_for_a_change
from bench.search.coached_games import CoachedGames
from groundwork.labels import AGENTS, Seating, name_in
from groundwork.notices import no_notices
from groundwork.rules import Matchup
from reports.render.commands.feedback import Debriefing, HeadToHead
from reports.stats.commands.advice import Advice
from reports.stats.commands.habits import Habits, mean_habits
from reports.stats.commands.tournament import Entrant, Failing, GameName, TournamentFigures
from reports.stats.moments import Moments, Weighted
from reports.storage.files import Outputs
from reports.watched_game import WatchedGame

_MOST_GAMES_IN_A_SEATING = 5_000


@dataclass(frozen=True)
class Rerun:
    """One game, for its page."""

    settings: TournamentSettings
    label: str
    """That of the entrant who lost it, or had a fault."""
    game: GameName
    fault: str
    """The words for its fault, if it had one. Python's own may quote a classmate's code."""

    def __call__(self) -> WatchedGame | None:
        """Returns None if the game went otherwise this time."""
        seating, number, _ = self.game
        catalog = self.settings.catalog()
        specs = list(map(catalog.spec, seating))
        with ReferenceEngine(self.settings.job_of(catalog, specs)) as engine:
            game = engine.game(engine.job.matchup(seating), number)
            own_status().playing = True
            try:
                game.result()
            except Fault:
                return watch(specs, game.state, self.fault) if self.fault else None
        winner = game.state.leader
        is_lost_again = winner is not None and seating[winner] != self.label
        return watch(specs, game.state) if is_lost_again and not self.fault else None


@dataclass(frozen=True)
class Consultation:
    """The search for advice to one entrant."""

    settings: TournamentSettings
    label: str
    meeting: HeadToHead
    games: int
    mean_guesses: float

    def __call__(self) -> Advice:
        settings = self.settings
        catalog = settings.catalog()
        own, rival = map(catalog.spec, (self.label, self.meeting.rival))
        job = settings.job_of(catalog, [own, rival])
        with Session(job, settings.engine, Outputs.checked((), ()), no_notices) as session:
            session.start(threads=1, quotas={})
            own_status().playing = True
            coached_games = CoachedGames(session, own, rival.label)
            games = games_for_a_change(coached_games, self.games, self.mean_guesses)
            return advise(coached_games, self.meeting.own_habits, games)


def debrief(
    result: TournamentFigures, roster: Roster, workers: Workers, should_stop: Callable[[], bool]
) -> Debriefing:
    """What cannot be played again is left out."""
    authors = {
        entrant.strategy: entrant
        for entrant in result.entrants
        if entrant.file and entrant.strategy
    }
    for_two = roster.budget_for_two
    debriefing = Debriefing({}, {}, {})

    ranked = [label for label in authors if label in result.ranks]
    pairings = [_against_the_best(result, roster, label) for label in ranked]
    outcomes = workers.answers(pairings, should_stop, for_two)
    for label, batches in zip(ranked, outcomes, strict=True):
        if isinstance(batches, list) and batches[0].habits:
            debriefing.habits[label] = _head_to_head(result, label, batches)

    consultations = [
        _consultation(result, roster, label, meeting)
        for label, meeting in debriefing.habits.items()
        if roster.playing(*AGENTS).keys().isdisjoint([label, meeting.rival])
    ]
    answers = workers.answers(consultations, should_stop, for_two)
    for consultation, advice in zip(consultations, answers, strict=True):
        if isinstance(advice, Advice):
            debriefing.advice[consultation.label] = advice

    reruns = {
        label: Rerun(roster.settings, label, game, entrant.reason or "")
        for label, entrant in authors.items()
        if (game := _game_to_watch(result, entrant))
    }
    games = workers.answers(list(reruns.values()), should_stop, for_two)
    for label, watched in zip(reruns, games, strict=True):
        if isinstance(watched, WatchedGame):
            debriefing.games[label] = watched
    return debriefing


def _opponents_best_first(result: TournamentFigures, label: str) -> list[str]:
    return [standing.strategy for standing in result.ranking if standing.strategy != label]


def _against_the_best(result: TournamentFigures, roster: Roster, label: str) -> SlowPairing:
    pairing = label, _opponents_best_first(result, label)[0]
    batches = []
    for matchup in matchups_of(Matchup(result.table, pairing)):
        games = min(result.tallies[matchup.seating].games, _MOST_GAMES_IN_A_SEATING)
        batches.append(Batch(matchup, range(games)))
    return SlowPairing(roster.settings, batches, roster.why_python_among(pairing), Keep.HABITS)


def _head_to_head(result: TournamentFigures, label: str, batches: list[Played]) -> HeadToHead:
    by_seating: dict[Seating, list[Moments]] = {}
    for played in batches:
        assert played.habits
        by_seating.setdefault(played.batch.matchup.seating, []).append(played.habits)

    def habits_of(side: str) -> Habits:
        parts = (
            Weighted(functools.reduce(operator.add, tallies), [seat == side for seat in seating])
            for seating, tallies in by_seating.items()
        )
        return mean_habits(parts, result.table, result.runs_as[name_in(side)] in AGENTS)

    rival = _opponents_best_first(result, label)[0]
    games = sum(len(played.batch.games) for played in batches)
    return HeadToHead(rival, games, habits_of(label), habits_of(rival))


def _consultation(
    result: TournamentFigures, roster: Roster, label: str, meeting: HeadToHead
) -> Consultation:
    tallies = [result.tallies[seating] for seating in orders_of((label, meeting.rival))]
    games = sum(tally.games for tally in tallies)
    guesses = sum(tally.guesses.sum for tally in tallies)
    return Consultation(roster.settings, label, meeting, games, guesses / games)


def _game_to_watch(result: TournamentFigures, entrant: Entrant) -> GameName | None:
    """The game that put an entrant out, or one that it lost to the best opponent that beat it."""
    if entrant.reason:
        return entrant.faulty_game if entrant.failing is Failing.PLAY else None
    label = str(entrant.strategy)
    losses = (
        result.lost_games.get((label, other)) for other in _opponents_best_first(result, label)
    )
    return next(filter(None, losses), None)
