"""The pieces of a summary's report that can differ with the number of players.

`screen.py` and `paper.py` lay them out. A piece that a number of players does without is empty.
"""

import abc
from collections.abc import Mapping, Sequence
from typing import ClassVar

from groundwork.wording import counted, interval, listed, percent
from reports.render.document import Chart, Document, Scale, Table, drawing
from reports.stats.inference import Estimate
from reports.stats.standings.model import Pairing
from reports.stats.summary import SummaryFigures

NO_TABLE = Table("", [], [])


class Pieces(abc.ABC):
    method: ClassVar[str]
    score_in_short: ClassVar[str] = ""
    what_counts: ClassVar[str] = ""
    """Said where the standings leave some lineups out."""
    lead_scale: ClassVar[Scale]
    """That of a pairing's estimate."""
    pairings_title: ClassVar[str] = ""
    pairings_unit: ClassVar[str] = ""
    spread_title: ClassVar[str] = "Lengths of games"
    seats_title: ClassVar[str] = "Score by seat"

    def __init__(self, summary: SummaryFigures) -> None:
        self.summary = summary
        self.model = summary.model

    # Words.

    def percent(self, share: float) -> str:
        return percent(share, self.summary.decimals)

    def cells(self, estimate: Estimate) -> list[str]:
        return [self.percent(estimate.value), interval(estimate, self.summary.decimals)]

    def scores(self, score: Estimate) -> str:
        return "scores {} (95% interval {})".format(*self.cells(score))

    @property
    def fair_share(self) -> str:
        """What a score is to be held against, where that needs saying."""
        return ""

    def copies_of(self, opponent: str) -> str:
        return opponent

    @property
    @abc.abstractmethod
    def scale(self) -> Scale:
        """That of the standings."""

    def headline(self) -> str:
        """The answer, in a sentence or two."""
        model = self.model
        if not model.counted and model.mixed:
            return "There are no standings: every strategy that met another had a fault."
        if not model.counted:
            return self.without_a_ranking()
        if model.pool and not model.challengers:
            return "There are no standings: no strategy has played all of the pool."
        top = next(
            one for one in model.ranking if not model.pool or one.strategy in model.challengers
        )
        pairings = model.counted_pairings
        where = self.fair_share and f", where {self.fair_share}"
        scores = self.scores(top.estimate) + where
        if all(pairing.p_value is None for pairing in pairings):
            lead = scores if where else "has the highest score"
            return f"{top.strategy} {lead}. There is no verdict: {self._why_no_verdict()}."
        if model.pool:
            return self._against_the_pool(where)
        if model.common_opponent:
            return self._gauntlet(model.common_opponent, where)
        if not any(pairing.better for pairing in pairings):
            return f"No difference is shown among these {len(model.ranking)} strategies."
        return self._round_robin(top.strategy) + (f" It {scores}." if where else "")

    @abc.abstractmethod
    def without_a_ranking(self) -> str:
        """The headline where no two strategies met."""

    def _why_no_verdict(self) -> str:
        lineup = self.model.counted_mixed[0]
        if (played := len(lineup.seatings)) == 1:
            return "the seats never changed, and a good seat can look like skill"
        return f"only {played} of the {lineup.orders} orders of seating were played"

    def _gauntlet(self, opponent: str, where: str) -> str:
        pairings = self.model.counted_pairings
        worse = sum(pairing.better == opponent for pairing in pairings)
        unclear = sum(pairing.better is None for pairing in pairings)
        text = (
            f"Of {len(pairings)} strategies against {self.copies_of(opponent)}: "
            f"{len(pairings) - worse - unclear} better, {worse} worse, {unclear} with no "
            "difference shown."
        )
        if unclear == len(pairings):
            return text
        best = next(standing for standing in self.model.ranking if standing.strategy != opponent)
        return f"{best.strategy} scores highest, {self.percent(best.estimate.value)}{where}. {text}"

    def _against_the_pool(self, where: str) -> str:
        model = self.model
        top, *others = (one for one in model.ranking if one.strategy in model.against_the_pool)
        pool = f"Against the pool of {counted(len(model.pool), 'opponent')},"
        if not others:
            return f"{pool} {top.strategy} {self.scores(top.estimate)}{where}."
        text = f"{pool} {top.strategy} scores highest, {self.percent(top.estimate.value)}{where}."
        if level := [one.strategy for one in others if one.estimate.high >= top.estimate.low]:
            text += f" No difference is shown from {listed(level)}."
        return text

    def _round_robin(self, top: str) -> str:
        if alike := self.model.alike.get(top):
            return f"{listed(alike)} make the same moves, and share the first rank."
        own = [pairing for pairing in self.model.counted_pairings if top in pairing[:2]]
        beaten = [pairing.opponent_of(top) for pairing in own if pairing.better == top]
        if len(beaten) == len(own) >= len(self.model.ranking) - 1:
            others = beaten[0] if len(own) == 1 else f"each of the other {len(own)} strategies"
            return f"{top} is the strongest: it beats {others}."
        opponents = counted(len(own), "opponent")
        lead = "ranks first" if self.model.alike else "has the highest score"
        text = f"{top} {lead}, and beats {len(beaten)} of {opponents}."
        if level := [pairing.opponent_of(top) for pairing in own if pairing.better is None]:
            text += f" No difference is shown from {listed(level)}."
        if stronger := [one.opponent_of(top) for one in own if one.better not in (None, top)]:
            text += f" It loses to {listed(stronger)}."
        return text

    def remarks(self) -> Document:
        """What a brief report says under its totals."""
        return []

    # Tables.

    def _titled(self, title: str) -> str:
        return f"{title} ({self.fair_share})" if self.fair_share else title

    def standings(self) -> Table:
        pool = self.model.pool
        rows = [
            [one.strategy, *self.cells(one.estimate), f"{one.mean_matches:.2f}", f"{one.games:,}"]
            for one in (self.model.ranking if self.model.counted else ())
            if not pool or one.strategy in self.model.against_the_pool
        ]
        headers = ["Strategy", "Score", "95% interval", "Matches", "Games"]
        return Table(
            self._titled(f"Against {listed(pool)}" if pool else "Standings"), headers, rows
        )

    def standings_in_full(self) -> Table:
        opponent = self.model.common_opponent
        return self.gauntlet(opponent) if opponent else self.standings()

    def shorter(self, standings: Table, rows: int) -> Table:
        if len(standings.rows) <= rows:
            return standings
        title = f"{standings.title}: the first {rows} of {len(standings.rows)}"
        return standings._replace(title=title, rows=standings.rows[:rows])

    def gauntlet(self, opponent: str) -> Table:
        rows = []
        further: Mapping[str, str] = {}
        for label in self.model.challengers:
            standing = self.model.by_label[label]
            pairing = self.model.between(label, opponent)
            further = self._gauntlet_cells(label, pairing)
            verdict = {label: "better", opponent: "worse", None: "not shown"}[pairing.better]
            matches = f"{standing.mean_matches:.2f}"
            rows.append(
                [label, *self.cells(standing.estimate), *further.values(), matches, verdict]
            )
        headers = ["Strategy", "Score", "95% interval", *further, "Matches", "Verdict"]
        title = self._titled(f"Against {self.copies_of(opponent)}")
        return Table(title, headers, rows, left=(0, len(headers) - 1))

    def _gauntlet_cells(self, label: str, pairing: Pairing) -> Mapping[str, str]:
        """Further ones, by their headers."""
        return {}

    def pairing_lines(self, pairings: Sequence[Pairing], names: Mapping[str, str]) -> Table:
        """A line for each pairing, its leader first. `names` stand for long labels."""
        rows = []
        cells: Mapping[str, str] = {}
        for pairing in pairings:
            labels = pairing.leader, pairing.opponent_of(pairing.leader)
            cells = self._pairing_cells(pairing)
            better = "yes" if pairing.better else "-" if pairing.p_value is None else "not shown"
            rows.append(
                [" v ".join(names.get(one, one) for one in labels), *cells.values(), better]
            )
        headers = ["A v B", *cells, "A better?"]
        return Table(
            self.pairings_title + self.pairings_unit, headers, rows, left=(0, len(headers) - 1)
        )

    def _pairing_cells(self, pairing: Pairing) -> Mapping[str, str]:
        """By their headers, as the leader saw it."""
        return {}

    def self_play(self) -> Table:
        return NO_TABLE

    def seats(self) -> Table:
        """The score of each."""
        return NO_TABLE

    def lineups_in_full(self) -> Document:
        return []

    def lineups_on_paper(self) -> Document:
        return self.lineups_in_full()

    def seats_in_full(self) -> Document:
        """What the seat is worth."""
        return []

    def further_totals(self, on_paper: bool) -> Document:
        """Those after the totals of all games."""
        return []

    # Charts.

    @property
    def shows_the_standings(self) -> bool:
        """Whether they are worth a chart."""
        return len(self.model.counted) > 1

    def duel_chart(self) -> Chart | None:
        """Where just two strategies met, it stands for the standings."""
        return None

    def seat_chart(self) -> Chart | None:
        return None

    def spread_chart(self) -> Chart:
        """How the games were spread."""
        lengths = drawing("lengths", [("All games", self.summary.overall)])
        return Chart(lengths, "The guesses of all players together.")

    def chart_without_a_ranking(self) -> Chart:
        return self.seat_chart() or self.spread_chart()
