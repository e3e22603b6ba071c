"""Figures joined to their renderers: `print` gives a result's report, and `write` saves it."""

from reports.render import comparison, exact, paper, screen, searches, tournament
from reports.render.document import Document
from reports.render.exports import Result
from reports.stats.exact import ExactFigures
from reports.stats.searches import ReplyFigures, TuningFigures
from reports.stats.sequential import ComparisonFigures
from reports.stats.summary import SummaryFigures
from reports.stats.tournament import TournamentFigures


class Summary(SummaryFigures, Result):
    _on_paper = paper.on_paper
    _main_chart = paper.main_chart

    def _on_screen(self) -> Document:
        return screen.in_full(self) if self.full else screen.brief(self)


class Comparison(ComparisonFigures, Result):
    _on_screen = comparison.describe
    _main_chart = comparison.chart
    _on_paper = _in_notebook = comparison.with_table


class ExactResults(ExactFigures, Result):
    _on_screen = exact.describe
    _main_chart = exact.chart


class Reply(ReplyFigures, Result):
    _on_screen = searches.describe_reply
    _main_chart = searches.reply_chart


class Tuning(TuningFigures, Result):
    _on_screen = searches.describe_tuning
    _main_chart = searches.search_chart


class Tournament(TournamentFigures, Result):
    _on_screen = tournament.on_screen
    _on_paper = tournament.on_paper
    _main_chart = tournament.chart
