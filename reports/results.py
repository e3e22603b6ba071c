"""Figures joined to their renderers: `print` gives a result's report, and `write` saves it."""

from reports.render import subjects
from reports.render.commands import comparison, exact, replies, searches, tournament
from reports.render.document import Chart, Document, Screen
from reports.render.exports import Invoked, Result
from reports.render.summary import paper, screen
from reports.stats.commands.exact import ExactFigures
from reports.stats.commands.replies import ReplyFigures
from reports.stats.commands.searches import TuningFigures
from reports.stats.commands.sequential import ComparisonFigures
from reports.stats.commands.tournament import TournamentFigures
from reports.stats.summary import SummaryFigures
from reports.stats.sweeps import with_swept_values


class Summary(Invoked, SummaryFigures, Result):
    @property
    def _as_shown(self) -> SummaryFigures:
        return with_swept_values(self)

    def _on_screen(self) -> Screen:
        lay_out = screen.in_full if self.full else screen.brief
        return lay_out(self._as_shown)

    def _on_paper(self) -> Document:
        return paper.on_paper(self._as_shown)

    def _main_chart(self) -> Chart:
        return paper.main_chart(self._as_shown)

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
