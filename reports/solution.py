"""The result of `solve`. It is apart from the others, so that they need not import it."""

from reports.render import subjects
from reports.render.commands import solutions
from reports.render.exports import Invoked, Result
from reports.stats.commands.solutions import SolutionFigures


class Solution(Invoked, SolutionFigures, Result):
    _on_screen = solutions.on_screen
    _on_paper = _in_notebook = solutions.on_paper
    _main_chart = solutions.chart
    _subject = subjects.of_solution
