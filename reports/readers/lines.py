"""Recognise the lines of a transcript, ours or another program's."""

import functools
import re
from enum import Enum, auto
from typing import Any, NamedTuple

from groundwork.rules import STANDARD, USUAL, Rules
from reports.readers.logged_game import FACE_DOWN, TAKEN


class LineKind(Enum):
    CELLS = auto()  # the cells
    GARBLED = auto()  # the first cell that is none
    BORDER = auto()  # or a ruler
    HEADER = auto()  # a Header
    PLAYER = auto()  # seat, label
    TURN = auto()  # seat, whether it is a pass
    START = auto()  # seat
    MATCH = auto()  # two faces or None; the seat that it names or None
    STALEMATE = auto()
    RESULT = auto()  # a Claim
    OTHER = auto()


class Header(NamedTuple):
    """The first line of a game in our own format."""

    game: int | None
    seed: int | None
    rules: Rules


class Claim(NamedTuple):
    winner: int
    """A player's number, or 0 for a tie."""
    scores: tuple[int, ...]
    """The winner's, and perhaps the loser's."""
    wording: str | None
    """None where it can only be about the whole game."""


SIGN_OF_A_GAME = r"(?i)memory\W+game|(?:(?:oo|00)(?:[^a-z0-9\n]|\x1b\[[0-9;]*[a-z])*){11}"
"""For polars. Any log has our own heading, or a row of a fresh table with at most two cards up."""
_NOISE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\ufeff\x1a]")  # colours, and joined files' marks
_CELL = re.compile(r"OO|XX|00|(?:1[0-3]|[1-9ATJQK])[DHSC]")
_NUMBERED = re.compile(r"\d{1,3}[A-D]")
_RULER = re.compile(r"(?:\W*\b(?:row|col|column)s?\b)?(?:\W*+(?:\d++|[a-z])\b)++\W*")
_SUITS = str.maketrans("♦♥♠♣♢♡♤♧", "DHSCDHSC")
_HEADER = re.compile(
    r"\W*memory game(?: (\d{1,18}))? \((?:seed (\d{1,18}), )?(\d{1,9}) pairs?(?:, rules (\S+))?"
    r"(?:, (\d{1,9}) players?, (\d{1,9}) columns?)?\)"
)
_PLAYER = re.compile(r"player ([1-6]): (.+)", re.I)
_OUR_TURN = re.compile(r"player ([1-6]) (guesses|passes):")

# Below, each mention of a player has become @1, @2 and so on.
_MENTION = re.compile(
    r"\b(?:player ?[#_-]?|p)([1-6]|one|two|three|four)\b|\b(first|second|1st|2nd) player\b"
)
_NUMBERS = {"one": 1, "first": 1, "1st": 1, "two": 2, "second": 2, "2nd": 2, "three": 3, "four": 4}
_START = re.compile(
    r"@([1-6]) (?:will |to |is )?(?:starts?|starting|begins?|(?:go|goes|going|moves?"
    r"|plays?) first)\b"
    r"|\b(?:starting|starts|first(?: to (?:move|play|go)| move| turn| up)?)\W*(?:player|with"
    r"|is)?\W*@([1-6])"
)
_TURN = re.compile(
    r"@([1-6])(?:'s|’s|s)?\W*(?:turn|move|go\b|to (?:move|play|go|guess)|is (?:up"  # noqa: RUF001
    r"|playing|guessing)|(?:it.s )?your turn|plays\W*$|guesses\W*$)"
    r"|\b(?:turn|current(?: player)?|next(?: player| up)?|now playing|to move)\b[^a-z@]*(?:of "
    r"|for |is |goes to |passes to )?@([1-6])"
)
_TURN_ENDS = re.compile(r"\b(?:over|ends?|ended|done|finished|lost|loses|last|previous)\b")
_MATCH = re.compile(r"\bmatched (?:the cards )?(\w{2,4}) and (\w{2,4})\b")
_SCORES = re.compile(
    r"@[1-6],? (?:has |you )?(?:found|got|made|gets|finds|makes) a (?:match|pair)\b"
    r"|@[1-6] matched\b"
)
_WHOLE = r"(?:.*[.!:*=-] )?(?:{})[ .!*=-]*"
_PLAINLY = re.compile(
    _WHOLE.format(
        r"(?:@[1-6] (?:wins|won|has won|is the winner)|(?:the )?winner(?: is)?:? @[1-6])"
        r"(?: the game)?(?:,? with \d{1,9} (?:match|matches|pairs?))?"
        r"|(?:it was|it is|it.s|the game (?:is|was)) a (?:tie|draw)|tie game"
    )
)
_WINNER = (
    re.compile(
        r"(?:\bwinner\b|\bvictor\b|\bchampion\b|\bwon by\b|\b(?:win|victory|game) (?:for|to"
        r"|goes to)\b|\bvictory:)[^@.!]*@([1-6])"
    ),
    re.compile(
        r"@([1-6])[^@]*?\b(?:wins?|won|winner|victor(?:y|ious)?|champion|beats?|defeat(?:s|ed)"
        r"|takes the game)\b"
    ),
)
_LOSER = re.compile(
    r"@([1-6])[^@]*?\b(?:loses|lost|(?:is|was) (?:defeated|beaten))\b|\bloser\b[^@]*@([1-6])"
)
_TIE = re.compile(
    r"\b(?:tie|tied|draw|drawn|no winner|(?:nobody|no one|neither player) (?:wins|won))\b"
)
_ABOUT_SOMETHING_ELSE = re.compile(
    r"\b(?:wins?|won|loses|lost) (?:a|an|another|the|this|that|their|his|her) (?:pair|point|turn"
    r"|toss|coin|trick|card|guess)"
    r"|\b(?:wins?|won) a match|\b(?:games|rounds|times|overall|series|ties|rate|percent\w*"
    r"|average)\b"
    r"|\b(?:most|total|more) (?:wins|often)|\bwon (?:the )?most\W*$|\b(?:wins|won|tie|tied"
    r"|draw)\s*[:=]\s*\d+\s*(?:$|[,;@])"
    r"|\d+ wins\b|\bdrawn? (?:a |the |two )?cards?|cards? drawn|%|\?"
)
_COUNTS = re.compile(
    r"\b(\d{1,9}) ?(?:to|-|:) ?(\d{1,9})\b(?! ?[:@])|\bwith (?:a score of )?(\d{1,9})(?: (?:match"
    r"|pair|point)|\W*$)"
)


@functools.lru_cache(maxsize=2048)
def _cell(word: str) -> str | None:
    word = word.upper()
    if _CELL.fullmatch(word):
        return word.replace("00", FACE_DOWN)
    return word if _NUMBERED.fullmatch(word) else None


def classify(line: str) -> tuple[LineKind, Any]:
    """The kind of a line that is not blank, and what it says."""
    cells = list(map(_cell, line.split()))
    return _classify_further(line) if None in cells else (LineKind.CELLS, cells)


def seat_named(kind: LineKind, content: Any) -> int | None:
    """The seat of the player whom a line calls the starter, mover, scorer or winner."""
    seat = None
    if kind is LineKind.START:
        seat = content
    elif kind is LineKind.TURN:
        seat, _ = content
    elif kind is LineKind.MATCH:
        _, seat = content
    elif kind is LineKind.RESULT and content.winner:
        seat = content.winner - 1
    return seat


def _as_row(line: str) -> list[str] | None:
    """Cells with other separators or none, perhaps after the row's own number or letter."""
    words = re.findall(r"[^\W_]+", line.translate(_SUITS).upper())
    for kept in words, words[1:] if words and len(words[0]) <= 2 else []:
        found = [_CELL.findall(word) for word in kept]
        cells = [cell.replace("00", FACE_DOWN) for run in found for cell in run]
        covered = {FACE_DOWN, TAKEN} & set(cells) and len(cells) > 2 and kept is words
        if ["".join(run) for run in found] == kept and (len(cells) == USUAL.columns or covered):
            return cells if set(kept) != {"00"} or len(cells) == USUAL.columns else None
    return None


@functools.lru_cache(maxsize=4096)
def _classify_further(line: str) -> tuple[LineKind, object]:
    if _NOISE.search(line):
        line = _NOISE.sub("", line)
        return classify(line) if line.strip() else (LineKind.OTHER, None)
    words = line.split()
    text = " ".join(words).lower()
    if found := _OUR_TURN.fullmatch(text):
        return LineKind.TURN, (int(found[1]) - 1, found[2] == "passes")
    if found := _HEADER.match(text):  # a note may follow it
        return LineKind.HEADER, _header(*found.groups())
    if row := _as_row(line):
        return LineKind.CELLS, row
    if not any(char.isalnum() for char in line) or _RULER.fullmatch(text):
        return LineKind.BORDER, None
    strangers = [word for word in words if _cell(word) is None]
    if len(words) >= 5 and len(strangers) <= 2 and {FACE_DOWN, TAKEN} & set(text.upper().split()):
        return LineKind.GARBLED, strangers[0]
    if len(text) < 200 and (sentence := _sentence(text))[0] is not LineKind.OTHER:
        named = _PLAYER.fullmatch(" ".join(words))
        return (
            (LineKind.PLAYER, (int(named[1]) - 1, named[2]))
            if named and " " not in named[2]
            else sentence
        )
    if found := _PLAYER.fullmatch(" ".join(words)):
        return LineKind.PLAYER, (int(found[1]) - 1, found[2])
    return LineKind.OTHER, None


def _header(
    game: str | None,
    seed: str | None,
    pairs: str,
    label: str | None,
    players: str | None,
    columns: str | None,
) -> Header:
    rules = Rules(
        int(pairs), label or STANDARD, int(players or USUAL.players), int(columns or USUAL.columns)
    )
    return Header(_number(game), _number(seed), rules)


def _mark(mention: re.Match[str]) -> str:
    word = mention[1] or mention[2]
    return f"@{_NUMBERS.get(word, word)}"


def _number(digits: str | None) -> int | None:
    return None if digits is None else int(digits)


def _seat(found: re.Match[str]) -> int:
    return int(next(filter(None, found.groups()))) - 1


def _sentence(text: str) -> tuple[LineKind, object]:
    text = _MENTION.sub(_mark, text)
    named = set(re.findall("@([1-6])", text))
    only = int(min(named)) - 1 if len(named) == 1 else None
    if (found := _MATCH.search(text)) and all(faces := tuple(map(_cell, found.groups()))):
        return LineKind.MATCH, (faces, only)
    if text.rstrip(".") in ("both players passed", "all players passed"):
        return LineKind.STALEMATE, None
    if claim := _claim(text):
        return LineKind.RESULT, claim
    if _SCORES.search(text) and only is not None:
        return LineKind.MATCH, (None, only)
    if found := _START.search(text):
        return LineKind.START, _seat(found)
    if (turns := list(_TURN.finditer(text))) and not _TURN_ENDS.search(text):
        return LineKind.TURN, (_seat(turns[-1]), False)
    return LineKind.OTHER, None


def _claim(text: str) -> Claim | None:
    plainly = _PLAINLY.fullmatch(text)
    if not plainly and _ABOUT_SOMETHING_ELSE.search(text):
        return None
    wording = None if plainly else re.sub(r"\d+", "", text)
    if _TIE.search(text):
        return Claim(0, (), wording)
    loser = _LOSER.search(text)
    found = _WINNER[0].search(text) or _WINNER[1].search(text)
    if (
        match := found if found and not (loser and loser.start() == found.start()) else loser
    ) is None:
        return None
    counts = _COUNTS.search(re.sub("@[1-6]", "@", text))
    scores = sorted(map(int, filter(None, counts.groups())), reverse=True) if counts else []
    if match is loser and _seat(match) >= USUAL.players:
        return None
    if match is loser:
        return Claim(2 - _seat(match), tuple(scores) if scores[1:] else (), wording)
    return Claim(1 + _seat(match), tuple(scores), wording)
