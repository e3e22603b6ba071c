"""Play some of a tournament's games again, in workers, for each author's feedback.

The ranking is settled by then, so asking for feedback changes no result.
"""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass

from bench.engines.engine import ReferenceEngine
from bench.entrants.roster import Roster
from bench.entrants.tasks import SlowPairing, TournamentSettings, with_recall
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
from groundwork.labels import AGENTS, BUILT_IN_NAMES, Seating, name_in
from groundwork.notices import no_notices
from groundwork.rules import Matchup
from reports.render.commands.feedback import Debriefing, HeadToHead, Shown
from reports.stats.commands.advice import Advice
from reports.stats.commands.habits import Habits, mean_habits
from reports.stats.commands.tournament import Entrant, Failing, GameName, TournamentFigures
from reports.stats.moments import Moments, Weighted
from reports.storage.files import Outputs
from strategies import Spec
from strategies.builtin.simple import MEMORY

_MOST_GAMES_IN_A_SEATING = 5_000
_DEALS_TO_TRY = 25


@dataclass(frozen=True)
class GameSearch:
    """The first of some games that an entrant loses; or if it is out, in which it has a fault."""

    settings: TournamentSettings
    label: str
    games: list[GameName]
    is_out: bool

    def __call__(self) -> Shown | None:
        catalog = self.settings.catalog()
        labels = {label for game in self.games for label in game.seating}
        job = self.settings.job_of(catalog, map(catalog.spec, sorted(labels)))
        with ReferenceEngine(job) as engine:
            own_status().playing = True
            for name in self.games:
                game = engine.game(job.matchup(name.seating), name.number)
                specs = engine.seated(name.seating)
                seat = name.seating.index(self.label)
                try:
                    result = game.result()
                except Fault as fault:
                    if self.is_out and seat in fault.seats:
                        return Shown(name, watch(specs, game.state, fault.in_full))
                    continue
                if not self.is_out and game.state.leader not in (None, seat):
                    return Shown(name._replace(result=result.spelled()), watch(specs, game.state))
        return None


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
    own_flags = {label: roster.flag_for_own_copy(entrant) for label, entrant in authors.items()}
    debriefing = Debriefing({}, {}, {}, own_flags)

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

    searches = [
        GameSearch(roster.settings, label, games, is_out=bool(entrant.reason))
        for label, entrant in authors.items()
        if (games := _games_to_try(result, roster, entrant))
    ]
    found = workers.answers(searches, should_stop, for_two)
    for search, shown in zip(searches, found, strict=True):
        if isinstance(shown, Shown):
            if search.is_out:  # Python's own words may quote a classmate's code
                ending = roster.fit_to_hand_back(authors[search.label], shown.watched.ending)
                shown = shown._replace(watched=shown.watched._replace(ending=ending))
            debriefing.games[search.label] = shown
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


def _games_to_try(result: TournamentFigures, roster: Roster, entrant: Entrant) -> list[GameName]:
    """Games against a built-in strategy come first, as the author can replay only those."""
    label = str(entrant.strategy)
    built_in = [other for other in result.model.by_label if name_in(other) in BUILT_IN_NAMES]
    opponent = [*built_in, with_recall(Spec(MEMORY), roster.settings.recall).label][0]
    games = [
        GameName(seating, number)
        for number in range(_DEALS_TO_TRY)
        for seating in orders_of((label, opponent))
    ]
    if not entrant.reason:
        return games
    faulty = entrant.faulty_game
    if not (faulty and entrant.replay and entrant.failing is Failing.PLAY):
        return []
    return [faulty] if faulty.needs_only(label) else [*games, faulty]
