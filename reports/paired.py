"""The result of `compare` on the same deals. It is apart, so that a run need not import it."""

from reports.render.commands import paired
from reports.render.exports import Invoked, Result
from reports.stats.commands.paired import PairedFigures


class PairedComparison(Invoked, PairedFigures, Result):
    _on_screen = paired.describe
    _main_chart = paired.chart
    _subject = paired.subject
