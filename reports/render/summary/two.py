"""The pieces of a report on two players."""

from collections.abc import Mapping, Sequence

from groundwork.labels import name_in, player_names, versus
from groundwork.wording import bounds, counted, listed, percent
from reports.render.document import Chart, Document, Role, Scale, Table, Text, drawing, spread
from reports.render.summary import totals
from reports.render.summary.pieces import Pieces
from reports.stats.inference import ERROR_RATE, Estimate, p_value, rate
from reports.stats.standings.model import Lineup, Pairing
from reports.stats.standings.two import TwoPlayers, fairest_start
from reports.stats.summary import SummaryFigures
from reports.stats.tally import Tally
from reports.stats.totals import most_wins

_MOST_PAIRINGS = 15
_MOST_PANELS = 6


def _sides(lineup: Lineup) -> tuple[str, ...]:
    return player_names(2) if lineup.is_self_play else lineup.labels


def _verdict(pairing: Pairing) -> str:
    if pairing.a == pairing.b:
        return "self-play"
    if pairing.p_value is None:
        return "no verdict from one seating"
    return f"{pairing.better} is better" if pairing.better else "no difference shown"


class TwoPlayersPieces(Pieces):
    score_in_short = "A score counts a tie as half a win."
    method = (
        f"{score_in_short} Intervals are 95%. Verdicts average the two seatings, and together have "
        "at most a 5% chance of any false alarm."
    )
    what_counts = "Standings count only opponents that all the ranked have met."
    lead_scale = Scale("Score of the row", 0.5)
    pairings_title = "Head to head"
    spread_title = "Margins and lengths of games"
    seats_title = "Player 1's advantage"

    def __init__(self, summary: SummaryFigures) -> None:
        super().__init__(summary)
        self._estimator = TwoPlayers(summary.table)

    def _pairing_of(self, lineup: Lineup) -> Pairing:
        return self._estimator.pairing_of(self.model, lineup)

    @property
    def scale(self) -> Scale:
        opponent = "the pool" if self.model.pool else self.model.common_opponent
        title = f"Score against {opponent or 'all the others'}"
        if not self.model.counted:
            title = "Player 1's score"
        elif len(self.model.ranking) == 2 and not opponent:
            title = "Score"
        return Scale(title, 0.5)

    def headline(self) -> str:
        if len(self.model.counted_pairings) != 1 or self.model.pool:
            return super().headline()
        [pairing] = self.model.counted_pairings
        leader = pairing.leader
        other = pairing.opponent_of(leader)
        scores = self.scores(pairing.lead)
        if pairing.better:
            return f"{leader} beats {other}: it {scores}."
        if pairing.p_value is not None:
            return f"No difference is shown between {pairing.a} and {pairing.b}: {leader} {scores}."
        [(first, _)] = pairing.lineups[0].seatings
        return (
            f"{leader} {scores} against {other}. There is no verdict, as {first} always went "
            "first, and that can look like skill."
        )

    def without_a_ranking(self) -> str:
        wins, ties, losses = self.summary.overall.outcomes
        winner = most_wins(self.summary.overall, player_names(2))
        labels = [lineup.labels[0] for lineup in self.model.named]
        setting = f" in self-play of {listed(labels, 2)}" if labels else ""
        if winner == "tie":
            each = counted(wins, "game")
            return f"The players tied{setting}: each won {each}, with {ties:,} tied."
        count = f"{counted(max(wins, losses), 'game')} to {min(wins, losses):,}, with {ties:,} tied"
        if totals.seats_within_chance(self.summary):
            return (
                f"Neither player is shown to be ahead{setting}. {winner} won most, {count}, which "
                "is within chance."
            )
        return f"{winner} won most{setting}: {count}."

    def _seat_advantage(self) -> str:
        score = self.summary.p1_score
        if score is None:
            return "Player 1's advantage cannot be told from skill: the seats never changed."
        effect = "helps" if score.low > 0.5 else "hurts" if score.high < 0.5 else "shows no effect"
        return f"Going first {effect}: with skill averaged out, Player 1 {self.scores(score)}."

    def _mean_margin(self, lineup: Lineup) -> str:
        """From the side that is ahead."""
        margin = self._estimator.margin_in(lineup)
        name = _sides(lineup)[margin.value < 0]
        ahead = margin.negated() if margin.value < 0 else margin
        ends = bounds(ahead, between=" to ")
        return f"Mean margin of {name}: {ahead.value:.2f} matches (95% interval {ends})."

    def _head_start(self, lineup: Lineup) -> str:
        """A strategy that reads the score would play otherwise with one."""
        pairing = self._pairing_of(lineup)
        are_blind = all(name_in(one) in self.summary.blind_to_the_score for one in lineup.labels)
        if not (pairing.better and are_blind):
            return ""
        weaker = pairing.opponent_of(pairing.better)
        start, score = fairest_start(weaker, lineup)
        if not start:
            return f"No head start for {weaker} would make it fairer."
        return (
            f"A head start of {counted(start, 'pair')} would bring {weaker} nearest to 50%: it "
            f"would score {percent(score, 1)}."
        )

    def remarks(self) -> Document:
        lineups = self.model.named
        margin = [Text(self._mean_margin(lineups[0]))] if len(lineups) == 1 else []
        has_seats = self.summary.p1_score and self.model.counted
        return [*margin, *([Text(self._seat_advantage())] if has_seats else [])]

    def _exact_score(self, lineup: Lineup, label: str) -> list[str]:
        """A cell for the "Exact" column, where the summary has one."""
        if not (exact := self.summary.exact_for(lineup)):
            return ["-"] if self.summary.exact else []
        wins = exact.p1_win if label == lineup.labels[0] else exact.p2_win
        return [self.percent(wins + exact.tie / 2)]

    def _gauntlet_cells(self, label: str, pairing: Pairing) -> Mapping[str, str]:
        [lineup] = pairing.lineups
        if self.summary.exact:
            return {"Exact": self._exact_score(lineup, label)[0]}
        tally = lineup.tally
        return {"Wins": percent(tally.wins[label != pairing.a] / tally.games, 1)}

    def _pairing_cells(self, pairing: Pairing) -> Mapping[str, str]:
        [lineup] = pairing.lineups
        outcomes = lineup.tally.outcomes
        wins, ties, losses = outcomes if pairing.leader == pairing.a else outcomes.flipped()
        won, ends = self.cells(rate(wins, outcomes.games))
        middle = {"Ties": percent(ties / outcomes.games)}
        if exact := self.summary.exact_for(lineup):
            chance = exact.p1_win if pairing.leader == pairing.a else exact.p2_win
            middle = {"Exact": percent(min(chance, 1))}
        elif self.summary.exact:
            middle = {"Exact": "-"}
        lost = percent(losses / outcomes.games)
        return {"A wins": won, "95% interval": ends, **middle, "B wins": lost}

    def self_play(self) -> Table:
        rows = []
        for lineup in self.model.self_play:
            label = lineup.labels[0]
            tally = lineup.tally
            score = self.cells(self._pairing_of(lineup).estimate)
            rates = [percent(wins / tally.games, 1) for wins in tally.wins]
            shown = self._exact_score(lineup, label) or rates
            rows.append([label, *score, *shown, f"{tally.mean_guesses:,.1f}"])
        rate_headers = ["Exact"] if self.summary.exact else ["P1 wins", "P2 wins"]
        headers = ["Strategy", "P1 score", "95% interval", *rate_headers, "Guesses"]
        return Table("Self-play", headers, rows)

    def lineups_in_full(self) -> Document:
        return [
            block
            for lineup in self.model.named
            for block in (self._outcomes(lineup), Text(self._in_words(lineup), Role.MORE))
        ]

    def _outcomes(self, lineup: Lineup) -> Table:
        """Wins, losses and ties, a row each, so that every number stands beside its owner."""
        tally = lineup.tally
        wins, ties, losses = tally.outcomes
        names = *_sides(lineup), "tie"
        matches = [*(f"{mean:.2f}" for mean in tally.mean_matches), ""]
        rows = [
            [name, f"{count:,}", *self.cells(rate(count, tally.games)), mean]
            for name, count, mean in zip(names, (wins, losses, ties), matches, strict=True)
        ]
        headers = ["Winner", "Games", "Rate", "95% interval", "Mean matches"]
        if exact := self.summary.exact_for(lineup):
            headers = ["Winner", "Games", "Rate", "Exact", "95% interval", "Matches", "Exact"]
            chances = exact.p1_win, exact.p2_win, exact.tie
            means = f"{exact.p1_matches:.2f}", f"{exact.p2_matches:.2f}", ""
            for row, chance, mean in zip(rows, chances, means, strict=True):
                row.insert(headers.index("Exact"), self.percent(min(chance, 1)))
                row.append(mean)
        title = f"{versus(lineup.labels)}: {_verdict(self._pairing_of(lineup))}"
        return Table(title, headers, rows)

    def _in_words(self, lineup: Lineup) -> str:
        tally = lineup.tally
        exact = self.summary.exact_for(lineup)
        winner = most_wins(tally, _sides(lineup))
        chance = self._pairing_of(lineup).p_value
        if chance is None:
            chance = p_value([tally.outcomes])
        caveat = " (within chance)" if winner != "tie" and chance > ERROR_RATE else ""
        mean = f"{tally.mean_guesses:,.2f}" + (f" (exact {exact.guesses:,.2f})" if exact else "")
        text = (
            f"{counted(tally.games, 'game')}. Won most: {winner}{caveat}. "
            f"{self._mean_margin(lineup)} Guesses: fewest {tally.guesses.lowest:,}, mean {mean}, "
            f"most {tally.guesses.highest:,}. Longest streak: {tally.longest_streak.value}."
        )
        if tally.stalemates:
            text += f" Stalemates: {percent(tally.stalemates / tally.games)}"
            text += f" (exact {percent(exact.stalemate)})." if exact else "."
        return f"{text} {self._head_start(lineup)}".strip()

    def lineups_on_paper(self) -> Document:
        mixed = self.model.mixed
        starts = [self._head_start(lineup) for lineup in mixed if len(mixed) <= _MOST_PANELS]
        return [self.win_rates(), *map(Text, filter(None, starts)), self.self_play()]

    def win_rates(self) -> Table:
        rows = []
        for lineup in self.model.named:
            pairing = self._pairing_of(lineup)
            tally = lineup.tally
            rates = (self.cells(rate(count, tally.games)) for count in tally.outcomes)
            margin = self._estimator.margin_in(lineup)
            verdicts: dict[str | None, str] = {pairing.a: "A is better", pairing.b: "B is better"}
            rows.append(
                [
                    *lineup.labels,
                    verdicts.get(pairing.better, _verdict(pairing)),
                    *(f"{value} ({ends})" for value, ends in rates),
                    f"{margin.value:+.2f} ({bounds(margin, between=' to ')})",
                    *self._exact_score(lineup, pairing.a),
                ]
            )
        exact = ["A's exact score"] if self.summary.exact else []
        headers = ["A", "B", "Verdict", "A wins", "Ties", "B wins", "A's mean margin", *exact]
        return Table("Head to head", headers, rows, left=(0, 1, 2))

    def _p1_scores(self) -> list[tuple[str, Estimate]]:
        scores = ((lineup, self._estimator.p1_score([lineup])) for lineup in self.model.named)
        return [(versus(lineup.labels), score) for lineup, score in scores if score]

    def seats_in_full(self) -> Document:
        rows = [[name, *self.cells(score)] for name, score in self._p1_scores()]
        by_pairing = Table("", ["Pairing", "Player 1's score", "95% interval"], rows)
        return [Text(self._seat_advantage()), *([by_pairing] if len(self.model.named) > 1 else [])]

    def further_totals(self, on_paper: bool) -> Document:
        by_pairing = [totals.by_pairing(self.summary)] if on_paper and self.model.named[1:] else []
        return [*by_pairing, *([self._exact_seatings()] if len(self.summary.tallies) > 1 else [])]

    def _exact_seatings(self) -> Table:
        rows = [
            [
                versus(seating),
                percent(tally.outcomes.wins / tally.games),
                percent(min(exact.p1_win, 1)),
                f"{tally.mean_matches[0]:.2f}",
                f"{exact.p1_matches:.2f}",
                f"{tally.mean_guesses:.2f}",
                f"{exact.guesses:.2f}",
            ]
            for seating, tally in self.summary.tallies.items()
            if (exact := self.summary.exact.get(seating))
        ]
        groups = "P1 wins", "P1 matches", "Guesses"
        headers = [
            "P1 v P2",
            *(f"{group}\n{kind}" for group in groups for kind in ("Run", "Exact")),
        ]
        return Table("Each seating, beside its exact values", headers, rows)

    def seat_chart(self) -> Chart | None:
        if not (overall := self.summary.p1_score):
            return None
        shown, sample = spread(self._p1_scores(), _MOST_PAIRINGS, "pairings")
        scores = [("All pairings", overall), *shown] if len(shown) > 1 else shown
        caption = (
            f"Player 1's score over both seatings. One 95% interval in 20 misses by chance.{sample}"
        )
        return Chart(drawing("intervals", scores, Scale("Player 1's score", 0.5), False), caption)

    def spread_chart(self) -> Chart:
        lineups, sample = spread(self.model.named, _MOST_PANELS, "pairings")
        panels = list(map(self._leader_first, lineups)) or [(player_names(2), self.summary.overall)]
        colours = "Blue" if len(panels) == 1 else "Dark"
        caption = (
            f"How the games ended, and how long they were. {colours}: the first won. Each chart of "
            f"guesses has its own scale.{sample}"
        )
        return Chart(drawing("distributions", panels, self.summary.pairs), caption)

    def _leader_first(self, lineup: Lineup) -> tuple[Sequence[str], Tally]:
        a, b = lineup.labels
        if lineup.is_self_play:
            return (f"{a} as Player 1", "Player 2"), lineup.tally
        if self._pairing_of(lineup).leader == a:
            return (a, b), lineup.tally
        return (b, a), lineup.tally.flipped()

    def duel_chart(self) -> Chart | None:
        if len(self.model.counted) != 2 or len(self.model.counted_mixed) != 1:
            return None
        names, tally = self._leader_first(*self.model.counted_mixed)
        shares = [games / tally.games for games in tally.outcomes]
        score = self.scores(self._pairing_of(*self.model.counted_mixed).lead)
        caption = f"Who won the games. The marks show a half. With half the ties, blue {score}."
        return Chart(drawing("outcomes", names, shares), caption)

    def chart_without_a_ranking(self) -> Chart:
        return (
            super().chart_without_a_ranking() if len(self.model.named) > 1 else self.spread_chart()
        )
