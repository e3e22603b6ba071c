"""Recognise the lines of a transcript, ours or another program's."""

import functools
import re
from enum import Enum, auto
from typing import Any

from reports.readers.logged_game import FACE, FACE_DOWN, TAKEN


class Kind(Enum):
    CELLS = auto()  # the cells
    GARBLED = auto()  # the first cell that is none
    HEADER = auto()  # game, seed, pairs
    PLAYER = auto()  # seat, label
    TURN = auto()  # seat, whether it is a pass
    MATCH = auto()  # two faces
    STALEMATE = auto()
    RESULT = auto()  # winner or 0, matches or None
    OTHER = auto()


_NOISE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\ufeff\x1a]")  # colours, and joined files' marks
_HEADER = re.compile(
    r"memory game(?: (\d{1,18}))? \((?:seed (\d{1,18}), )?(\d{1,9}) pairs?\)", re.I
)
_PLAYER = re.compile(r"player ([12]): (.+)", re.I)
_TURN = re.compile(r"player ([12]) (guesses|passes):", re.I)
_MATCH = re.compile(r"\bmatched (?:the cards )?(\w{2,4}) and (\w{2,4})\b", re.I)
# Whole sentences only: "Player 1 wins a pair" and "Player 2 won 7 games" are no results.
_SENTENCE = r"(?:.*[.!:*=-] )?(?:{})[ .!*=-]*"
_WIN = re.compile(
    _SENTENCE.format(
        r"(?:player ?([12]) (?:wins|won|has won|is the winner)"
        r"|(?:the )?winner(?: is)?:? player ?([12]))"
        r"(?: the game)?(?:,? with (\d{1,9}) (?:match|matches|pairs?))?"
    ),
    re.I,
)
_TIE = re.compile(
    _SENTENCE.format(r"(?:it was|it is|it.s|the game (?:is|was)) a (?:tie|draw)|tie game"), re.I
)


def _cell(word: str) -> str | None:
    word = word.upper()
    if word[:2] == "10" and word[2:] in ("D", "H", "S", "C"):
        return "T" + word[2]
    return word if word in (FACE_DOWN, TAKEN) or FACE.fullmatch(word) else None


_known_cell = functools.lru_cache(maxsize=2048)(_cell)


def classify(line: str) -> tuple[Kind, Any]:
    """The kind of a line that is not blank, and what it says."""
    words = line.split()
    cells = list(map(_known_cell, words))
    if None not in cells:
        return Kind.CELLS, cells
    return _classify_sentence(line)


@functools.lru_cache(maxsize=4096)
def _classify_sentence(line: str) -> tuple[Kind, Any]:
    if _NOISE.search(line):
        line = _NOISE.sub("", line)
        return classify(line) if line.strip() else (Kind.OTHER, None)
    words = line.split()
    text = " ".join(words)
    if found := _TURN.fullmatch(text):
        return Kind.TURN, (int(found[1]) - 1, found[2].lower() == "passes")
    if found := _HEADER.fullmatch(text):
        return Kind.HEADER, tuple(None if group is None else int(group) for group in found.groups())
    if found := _PLAYER.fullmatch(text):
        return Kind.PLAYER, (int(found[1]) - 1, found[2])
    if (found := _MATCH.search(text)) and all(faces := tuple(map(_cell, found.groups()))):
        return Kind.MATCH, faces
    if text.lower().rstrip(".") == "both players passed":
        return Kind.STALEMATE, None
    if len(text) < 200 and (found := _WIN.fullmatch(text)):
        return Kind.RESULT, (int(found[1] or found[2]), int(found[3]) if found[3] else None)
    if len(text) < 200 and _TIE.fullmatch(text):
        return Kind.RESULT, (0, None)
    strangers = [word for word in words if _cell(word) is None]
    if len(words) >= 5 and len(strangers) <= 2 and {FACE_DOWN, TAKEN} & set(text.upper().split()):
        return Kind.GARBLED, strangers[0]
    return Kind.OTHER, None
