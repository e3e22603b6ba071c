"""The pieces of a report on three or more players."""

from collections.abc import Mapping
from functools import cached_property

from groundwork.labels import player_name, versus
from groundwork.wording import bounds, listed, percent
from reports.render.document import Chart, Document, Scale, Table, Text, drawing
from reports.render.summary.pieces import NO_TABLE, Pieces
from reports.stats.standings.group import Seats
from reports.stats.standings.model import Pairing


class GroupPieces(Pieces):
    score_in_short = "Those with the most matches share a score of 1."
    method = (
        f"{score_in_short} Intervals are 95%. A verdict compares two strategies in the games that "
        "both played, over every order of seating. Together they have at most a 5% chance of any "
        "false alarm."
    )
    what_counts = "Standings count only lineups in which no strategy had a fault."
    lead_scale = Scale("Lead of the row, in points", 0)
    pairings_title = "Leads at the same table"
    pairings_unit = ", in points of score"

    @cached_property
    def _seats(self) -> Seats:
        return Seats(self.model.lineups)

    @property
    def fair_share(self) -> str:
        return f"a fair share is {self.percent(1 / self.summary.players)}"

    def copies_of(self, opponent: str) -> str:
        return f"{self.summary.players - 1} copies of {opponent}"

    @property
    def scale(self) -> Scale:
        players = self.summary.players
        title = f"Score at a table of {players}" if self.model.counted else "Player 1's score"
        if opponent := self.model.common_opponent:
            title = f"Score against {players - 1} of {opponent}"
        return Scale(title, 1 / players)

    def without_a_ranking(self) -> str:
        seats = self._seats
        if not seats.skill_cancels:
            return "The seats cannot be told from skill, as not every order of seating was played."
        setting = "With skill averaged out,"
        if not self.model.named:
            setting = "In these games,"
        elif not self.model.mixed:
            setting = f"In self-play of {listed([one.labels[0] for one in self.model.named], 2)},"
        best, runner_up, *_, worst = seats.best_first
        if not seats.differ(best, worst):
            return f"{setting} no seat is shown to be better than another."
        most, least = (self.percent(seats.scores[seat].value) for seat in (best, worst))
        text = (
            f"{setting} {player_name(best)} scores most, {most}, and {player_name(worst)} least, "
            f"{least}, where {self.fair_share}."
        )
        if not seats.differ(best, runner_up):
            text += f" The lead over {player_name(runner_up)} is within chance."
        return text

    def _pairing_cells(self, pairing: Pairing) -> Mapping[str, str]:
        decimals = self.summary.decimals
        lead, low, high = (100 * value for value in pairing.lead)
        ends = bounds((lead, low, high), decimals, " to ")
        return {"A's lead": f"{lead:.{decimals}f}", "95% interval": ends}

    def self_play(self) -> Table:
        if len(self.model.lineups) == 1:  # it would only repeat the table of the seats
            return NO_TABLE
        rows = []
        for lineup in self.model.without_a_fault(self.model.self_play):
            scores = [percent(score, 1) for score in lineup.tally.scores]
            rows.append([lineup.labels[0], *scores, f"{lineup.tally.mean_guesses:,.1f}"])
        score_headers = [f"Score\nP{seat + 1}" for seat in range(self.summary.players)]
        return Table("Self-play", ["Strategy", *score_headers, "Guesses"], rows)

    def seats(self) -> Table:
        seats = self._seats
        names = [player_name(seat) for seat in range(self.summary.players)]
        title = "Score by seat"
        if len(self.summary.tallies) == 1 and self.model.counted:
            [seating] = self.summary.tallies
            names = [f"{name} ({label})" for name, label in zip(names, seating, strict=True)]
        elif self.model.counted:
            title += ", with skill averaged out" if seats.skill_cancels else ", skill included"
        rows = [
            [name, *self.cells(score), f"{matches:.2f}"]
            for name, score, matches in zip(names, seats.scores, seats.mean_matches, strict=True)
        ]
        return Table(title, ["Seat", "Score", "95% interval", "Matches"], rows)

    def lineups_in_full(self) -> Document:
        """Where the standings have not said it all."""
        model = self.model
        if model.common_opponent:
            return [self.self_play()]
        each_lineup = [self._each_lineup()] if len(model.counted_mixed) > 1 else []
        return [self.pairing_lines(model.counted_pairings, {}), *each_lineup, self.self_play()]

    def _each_lineup(self) -> Table:
        """Each member's score, in the order in which the lineup names them."""
        rows = []
        for lineup in self.model.counted_mixed:
            scores = (self.model.estimator.estimate(label, [lineup]) for label in lineup.labels)
            by_member = [percent(score.value, 1) for score in scores]
            rows.append([versus(lineup.labels), *by_member, f"{lineup.tally.mean_guesses:,.1f}"])
        letters = "ABCDEF"[: self.summary.players]
        headers = [versus(tuple(letters)), *(f"Score\n{letter}" for letter in letters), "Guesses"]
        return Table("Each lineup, over its orders of seating", headers, rows)

    def seats_in_full(self) -> Document:
        is_the_headline = not self.model.counted
        return [*([] if is_the_headline else [Text(self.without_a_ranking())]), self.seats()]

    @property
    def shows_the_standings(self) -> bool:
        """In one seating, the chart of the seats has the strategies too."""
        return super().shows_the_standings and len(self.summary.tallies) > 1

    def seat_chart(self) -> Chart:
        table = self.seats()
        scores = [
            (row[0], score) for row, score in zip(table.rows, self._seats.scores, strict=True)
        ]
        return Chart(drawing("seats", scores), f"{table.title}, with 95% intervals.")
