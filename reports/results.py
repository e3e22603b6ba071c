"""Figures joined to their renderers: `print` gives a result's report, and `write` saves it."""

from collections.abc import Callable
from typing import NamedTuple

from reports.render import subjects
from reports.render.commands import comparison, exact, replies, searches, tournament
from reports.render.document import Chart, Document, Screen
from reports.render.exports import Invoked, Result
from reports.render.summary import alone, group, paper, screen
from reports.stats.commands.exact import ExactFigures
from reports.stats.commands.replies import ReplyFigures
from reports.stats.commands.searches import TuningFigures
from reports.stats.commands.sequential import ComparisonFigures
from reports.stats.commands.tournament import TournamentFigures
from reports.stats.summary import SummaryFigures
from reports.stats.sweeps import with_swept_values


class _Layout(NamedTuple):
    """How a summary is shown, which depends on the number of players."""

    brief: Callable[[SummaryFigures], Screen]
    in_full: Callable[[SummaryFigures], Screen]
    on_paper: Callable[[SummaryFigures], Document]
    main_chart: Callable[[SummaryFigures], Chart]


class Summary(Invoked, SummaryFigures, Result):
    @property
    def _layout(self) -> _Layout:
        if self.players == 1:
            return _Layout(alone.brief, alone.in_full, alone.on_paper, alone.main_chart)
        if self.players == 2:
            return _Layout(screen.brief, screen.in_full, paper.on_paper, paper.main_chart)
        return _Layout(group.brief, group.in_full, group.on_paper, group.main_chart)

    @property
    def _as_shown(self) -> SummaryFigures:
        return with_swept_values(self)

    def _on_screen(self) -> Screen:
        lay_out = self._layout.in_full if self.full else self._layout.brief
        return lay_out(self._as_shown)

    def _on_paper(self) -> Document:
        return self._layout.on_paper(self._as_shown)

    def _main_chart(self) -> Chart:
        return self._layout.main_chart(self._as_shown)

    def _subject(self) -> subjects.Subject:
        return subjects.of_summary(self)


class Comparison(Invoked, ComparisonFigures, Result):
    _on_screen = comparison.describe
    _main_chart = comparison.chart
    _subject = subjects.of_comparison
    _on_paper = _in_notebook = comparison.with_table


class ExactResults(Invoked, ExactFigures, Result):
    _on_screen = exact.describe
    _main_chart = exact.chart
    _subject = subjects.of_exact


class Reply(Invoked, ReplyFigures, Result):
    _on_screen = replies.on_screen
    _on_paper = _in_notebook = replies.on_paper
    _main_chart = replies.chart
    _subject = subjects.of_reply


class Tuning(Invoked, TuningFigures, Result):
    _on_screen = searches.describe_tuning
    _main_chart = searches.search_chart
    _subject = subjects.of_tuning


class Tournament(Invoked, TournamentFigures, Result):
    _on_screen = tournament.on_screen
    _on_paper = tournament.on_paper
    _main_chart = tournament.chart
    _subject = subjects.of_tournament
