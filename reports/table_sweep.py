"""The result of games at several sizes of table. It is apart, so that a run need not import it."""

from reports.render.commands import table_sweep
from reports.render.exports import Invoked, Result
from reports.stats.commands.table_sweep import TableSweepFigures


class TableSweep(Invoked, TableSweepFigures, Result):
    _on_screen = table_sweep.on_screen
    _on_paper = table_sweep.on_paper
    _main_chart = table_sweep.chart
    _subject = table_sweep.subject
