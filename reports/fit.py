"""The result of `fit`. It is apart from the others, so that they need not import it."""

from reports.render.commands import fits
from reports.render.exports import Invoked, Result
from reports.stats.commands.fits import FitFigures


class Fit(Invoked, FitFigures, Result):
    _on_screen = fits.on_screen
    _on_paper = fits.on_paper
    _main_chart = fits.chart
    _subject = fits.subject
