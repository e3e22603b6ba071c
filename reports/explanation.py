"""The result of `explain`. It is apart from the others, so that they need not import it."""

from reports.render import subjects
from reports.render.commands import explanation
from reports.render.exports import Invoked, Result
from reports.stats.commands.explanation import ExplanationFigures


class Explanation(Invoked, ExplanationFigures, Result):
    _on_screen = explanation.on_screen
    _on_paper = explanation.on_paper
    _main_chart = explanation.chart
    _subject = subjects.of_explanation
