"""Advice, in words."""

from groundwork.wording import bounds, counted
from reports.render.commands import maps
from reports.render.document import Document, Role, Text, Verbatim
from reports.stats.commands.advice import Advice, Piece
from reports.stats.inference import Estimate


def gain_in_words(piece: Piece) -> str:
    points = Estimate(*(100 * share for share in piece.gain))
    return f"{points.value:.1f} points (95% interval {bounds(points, 1)})"


def describe(advice: Advice, strategy: str, opponent: str) -> Document:
    rival = "itself, unchanged" if opponent == strategy else opponent
    if not advice.games:
        return [Text(f"These are too few --games for advice on what {strategy} should change.")]
    blocks: Document = [Text(f"No simple change is shown to help {strategy} against {rival}.")]
    if advice.pieces:
        blocks = [Text(f"What {strategy} could change, to score more against {rival}:")]
        for number, piece in enumerate(advice.pieces, 1):
            blocks.append(Text(f"{number}. {piece.change} Gain: {gain_in_words(piece)}."))
            blocks.append(Verbatim("In Python", piece.code))
        note = (
            f"Each gain is from {counted(advice.games, 'fresh game')} with that change alone, so "
            f"the gains do not add up. {maps.A_SINGLE}"
        )
        blocks.append(Text(note, Role.NOTE))
    if advice.fault:
        blocks.append(Verbatim("Not every change could be tried, for a fault", advice.fault, True))
    return blocks
