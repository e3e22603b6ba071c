"""The pieces of a report on players alone: who needs the fewest guesses."""

from groundwork.wording import bounds, counted, listed
from reports.render.document import GUESSES_SCALE, Chart, Scale, Table, drawing, spaced, spread
from reports.render.summary.pieces import Pieces

_MOST_PANELS = 6


class AlonePieces(Pieces):
    method = "Intervals are 95%. Verdicts together have at most a 5% chance of any false alarm."
    lead_scale = Scale("Guesses that the row saves", 0, is_share=False)

    @property
    def scale(self) -> Scale:
        return GUESSES_SCALE

    def headline(self) -> str:
        if not self.model.ranking:
            return self.without_a_ranking()
        top, *others = self.model.by_label
        guesses = self.model.by_label[top].estimate
        on_average = f"on average (95% interval {bounds(guesses)})"
        if not others:
            return f"{top} clears the table in {guesses.value:,.2f} guesses {on_average}."
        fewest = f"the fewest guesses: {guesses.value:,.2f} {on_average}."
        level = [other for other in others if not self.model.between(top, other).better]
        if not level:
            return f"{top} needs {fewest}"
        if level == others:
            return f"No difference is shown from {top}, which took {fewest}"
        return (
            f"{top} took {fewest} It beats {len(others) - len(level)} of "
            f"{counted(len(others), 'other')}. No difference is shown from {listed(level)}."
        )

    def without_a_ranking(self) -> str:
        if self.summary.faulty:
            return "There are no standings: every strategy had a fault."
        guesses = self.summary.overall.mean_guesses
        return f"The table is cleared in {guesses:,.2f} guesses on average."

    def standings(self) -> Table:
        summary = self.summary
        beats_next = self.model.beats_next
        verdicts = {True: "yes", False: "not shown", None: ""}
        rows = []
        for label, standing in self.model.by_label.items():
            guesses = summary.tallies[label,].guesses
            row = [label, f"{standing.estimate.value:,.2f}", bounds(standing.estimate)]
            if summary.exact:
                exact = summary.exact.get((label,))
                row.append(f"{exact.guesses:,.2f}" if exact else "-")
            rows.append(
                [
                    *row,
                    f"{guesses.lowest:,}",
                    f"{guesses.highest:,}",
                    verdicts[beats_next.get(label)],
                ]
            )
        headers = ["Strategy", "Mean", "95% interval", *(["Exact"] if summary.exact else [])]
        headers += ["Fewest", "Most", "Beats next?" if beats_next else ""]
        return Table("Guesses to clear the table", headers, rows, left=(0, len(headers) - 1))

    def shorter(self, standings: Table, rows: int) -> Table:
        """Evenly spaced, so the next one is not shown."""
        if len(standings.rows) <= rows:
            return standings
        without_verdicts = [row[:-1] for row in standings.rows]
        return spaced(Table(standings.title, standings.headers[:-1], without_verdicts), rows)

    def spread_chart(self) -> Chart:
        tallies = [(label, self.summary.tallies[label,]) for label in self.model.by_label]
        if not tallies:
            return super().spread_chart()
        shown, sample = spread(tallies, _MOST_PANELS, "strategies")
        return Chart(drawing("lengths", shown), f"Each row has its own scale of guesses.{sample}")
