"""The estimator for two players: a score counts a tie as half a win."""

import statistics
from collections.abc import Sequence

import numpy as np

from groundwork.labels import player_names
from reports.stats.frames import Figures, with_interval
from reports.stats.inference import Estimate, Outcomes, mean_score, p_value, rate
from reports.stats.standings.model import (
    Counted,
    Estimator,
    Lineup,
    Meetings,
    Pairing,
    Standings,
    by_meeting,
    by_member,
)
from reports.stats.totals import totals_of


def outcomes_of(label: str, lineup: Lineup) -> list[Outcomes]:
    """One for each seating."""
    seats = lineup.seats_of(label)
    return [tally.outcomes.flipped() if seat else tally.outcomes for tally, seat in seats]


def fairest_start(label: str, lineup: Lineup) -> tuple[int, float]:
    """The pairs in hand that bring its score nearest to a half, and that score."""
    margins = [-tally.margins if seat else tally.margins for tally, seat in lineup.seats_of(label)]

    def score_with(start: int) -> float:
        points = (np.sign(one.values + start) @ one.counts / one.counts.sum() for one in margins)
        return (1 + statistics.fmean(points)) / 2

    starts = range(2 - min(0, *(one.lowest for one in margins)))
    start = min(starts, key=lambda start: abs(score_with(start) - 0.5))
    return start, score_with(start)


class TwoPlayers(Estimator):
    def counted(self, standings: Standings) -> Counted:
        """For each strategy without a fault, its pairings with opponents that all the others met.

        One that has no such opponent, like that of a gauntlet, keeps all its pairings.
        """
        own = by_member(standings.mixed)
        ranked = own.keys() - standings.faulty
        met = {label: {other for one in own[label] for other in one.labels} for label in own}
        common = {label for label in own if ranked <= met[label]}
        return {
            label: [one for one in own[label] if one.copies.keys() - {label} <= common]
            or own[label]
            for label in ranked
        }

    def estimate(self, label: str, lineups: Sequence[Lineup]) -> Estimate:
        """Each seating weighs the same."""
        if all(lineup.is_self_play for lineup in lineups):
            return Estimate(0.5, 0.5, 0.5)
        return mean_score([one for lineup in lineups for one in outcomes_of(label, lineup)])

    def meetings(self, standings: Standings) -> Meetings:
        return by_meeting(standings.mixed)

    def compare(self, a: str, b: str, lineups: Sequence[Lineup]) -> Pairing:
        [lineup] = lineups
        outcomes = outcomes_of(a, lineup)
        chance = p_value(outcomes) if lineup.is_balanced else None
        return Pairing(a, b, lineups, mean_score(outcomes), 0.5, chance)

    def p1_score(self, lineups: Sequence[Lineup]) -> Estimate | None:
        known = (one for one in lineups if one.is_balanced and one.labels != player_names(2))
        samples = [tally.outcomes for lineup in known for tally in lineup.seatings.values()]
        return mean_score(samples) if samples else None

    def pairing_of(self, standings: Standings, lineup: Lineup) -> Pairing:
        """In self-play, `a` is Player 1 and `b` is Player 2."""
        a, b = lineup.labels
        if lineup.is_self_play:
            return Pairing(a, b, [lineup], mean_score([lineup.tally.outcomes]), 0.5, None)
        return standings.pairings[a, b]

    def margin_in(self, lineup: Lineup) -> Estimate:
        """The mean of `a`'s matches less `b`'s."""
        return lineup.tally.margins.mean(float(self.rules.pairs))

    def pairing_figures(self, standings: Standings) -> list[Figures]:
        """A row for each of the `named` lineups."""
        return [self._figures(self.pairing_of(standings, lineup)) for lineup in standings.named]

    def _figures(self, pairing: Pairing) -> Figures:
        [lineup] = pairing.lineups
        tally = lineup.tally
        wins, ties, losses = tally.outcomes
        return {
            "a": pairing.a,
            "b": pairing.b,
            "better": pairing.better,
            **totals_of(tally, ("a", "b"), lineup.labels),
            **with_interval("a_win_rate", rate(wins, tally.games)),
            **with_interval("b_win_rate", rate(losses, tally.games)),
            **with_interval("tie_rate", rate(ties, tally.games)),
            "a_score": tally.outcomes.score,
            **with_interval("a_seat_averaged_score", pairing.estimate),
            **with_interval("a_mean_margin", self.margin_in(lineup)),
            "p_value": pairing.p_value,
            **with_interval("p1_score", self.p1_score([lineup])),
        }
