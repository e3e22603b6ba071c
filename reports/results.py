"""Figures joined to their renderers: `print` gives a result's report, and `write` saves it."""

from reports.render.comparison import render_comparison
from reports.render.exact import render_exact
from reports.render.exports import write_reports
from reports.render.terminal import render_summary
from reports.stats.exact import ExactFigures
from reports.stats.sequential import ComparisonFigures
from reports.stats.summary import SummaryFigures


class Summary(SummaryFigures):
    __repr__, write = render_summary, write_reports


class Comparison(ComparisonFigures):
    __repr__, write = render_comparison, write_reports


class ExactResults(ExactFigures):
    __repr__, write = render_exact, write_reports
