"""Words for the mistakes that people make in a first strategy."""

import difflib
import linecache
import re
import traceback

from groundwork.messages import Quote
from strategies.cards import each, position
from strategies.origins import is_users_file
from strategies.view import Cards, View

WHAT_A_SET_IS = "A set of cards is one whole number, with a bit for each position, and not a list."
_SET = r"\w+\.(?:table|unseen|singles|pairs|match|face_up|last_guess|my_last_guess)\b"
_REWRITINGS = (
    (rf"(?:\w+\.)*choice\((?:({_SET})|list\(({_SET})\))\)", r"\1\2"),
    (rf"\blen\(({_SET})\)", r"count(\1)"),
    (rf"({_SET})\[", r"each(\1)["),
    (rf"(\bfor [\w, ()]+ in |\b(?:list|sorted|set|enumerate|min|max)\()({_SET})", r"\1each(\2)"),
    (rf"(\w+) not in ({_SET})", r"not at(\1) & \2"),
    (rf"(\w+) in ({_SET})", r"at(\1) & \2"),
)
_EXAMPLES = {
    "has no len()": "count(cards)",
    "is not subscriptable": "each(cards)[0]",
    "argument of type": "at(position) & cards",
    "is not iterable": "for card in each(cards):",
}
_FACES = ("rank", "suit", "colour", "color", "value", "face", "number", "symbol", "name")


def quote_line(filename: str, number: int | None) -> Quote:
    return Quote(filename, number, source_line(filename, number))


def source_line(filename: str, number: int | None) -> str:
    linecache.checkcache(filename)  # it may have been edited since this process last read it
    return linecache.getline(filename, number or 0).strip()


def own_place(error: BaseException) -> tuple[str, int] | None:
    """The last line of the user's own code that an exception passed."""
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (frame.f_code.co_filename, frame.f_code.co_name)
        != ("<string>", "__init__")  # a dataclass's
    ]
    if _is_numbas(error):  # it was compiling, and has the line in its message
        quoted = re.findall(r'File "(.+)", line (\d+):', str(error))
        places += [(filename, int(line)) for filename, line in reversed(quoted)]
    return next((place for place in reversed(places) if is_users_file(place[0])), None)


def _is_numbas(error: BaseException) -> bool:
    return type(error).__module__.startswith("numba.")


def _gist(error: BaseException) -> str:
    """What an exception says, in short.

    numba's messages run to pages, and spell out the type of every field of the View.
    """
    if not _is_numbas(error):
        return str(error)
    text = re.sub(r"\x1b\[[\d;]*m|Failed in nopython mode pipeline.*", "", str(error))
    text = re.sub(r"View\(int64.*?int64 x \d\)\)", "View", text)
    lines = [line.strip(" >") for line in text.splitlines() if line.strip()]
    return " ".join(lines[: 2 if lines[0].endswith(":") else 1])


def describe_exception(error: BaseException, with_its_class: bool = True) -> str:
    """The exception in one line, with that place."""
    try:
        text = _gist(error)[:300]
        if with_its_class:
            text = f"{type(error).__name__}: {text}".removesuffix(": ")
        text = text.encode(errors="backslashreplace").decode()  # no file can hold a lone surrogate
    except Exception:
        text = type(error).__name__
    return f"{text} (" + quote_line(*place) + ")" if (place := own_place(error)) else text


def hint_for(error: BaseException) -> str:
    """What to write instead, if this is a well-known mistake."""
    line = source_line(*place) if (place := own_place(error)) else ""
    if type(error) is TypeError and "'int'" in str(error):
        example = next((text for sign, text in _EXAMPLES.items() if sign in str(error)), None)
        if example:
            return _instead_of(line, example)
    if type(error) is AttributeError and isinstance(error.obj, View | int):
        return hint_for_attribute(error.name or "", isinstance(error.obj, View))
    if _is_numbas(error):
        return _hint_for_numba(error)
    if type(error) is OverflowError and "int too big to convert" in str(error):
        return "numba's whole numbers have 64 bits: too few for a set of cards past 31 pairs."
    if isinstance(error, UnboundLocalError) and re.search(r"[-+|]=", line):
        return "To keep a count from one call to the next, declare notes=N and use notes[0]."
    if isinstance(error, EOFError):
        return "Nobody is there to answer: remove input(), and use a fixed value or a parameter."
    if isinstance(error, SystemExit):
        return "A strategy file must not end the program: remove that line."
    if isinstance(error, ModuleNotFoundError):
        return "Remove that import, or put the module's file beside this one."
    if type(error) is NameError and error.name in View._fields:
        return f"Did you mean view.{error.name}?"
    if type(error) is NameError and error.name in _OFFERED.split():
        return f"Add this at the top: from strategies import {error.name}"
    return ""


def _hint_for_numba(error: BaseException) -> str:
    if unknown := re.match(r"Unknown attribute '(\w+)' of type View", _gist(error)):
        return hint_for_attribute(unknown[1], of_view=True)
    return (
        "numba cannot compile this. Keep to numbers, arrays, the card helpers such as count(), and "
        "other @numba.njit functions; or remove @numba.njit, and any Python plays."
    )


_OFFERED = "PASS Strategy View Cards at count each lowest neighbours newest oldest position"


def _instead_of(line: str, example: str) -> str:
    mended = line
    for pattern, replacement in _REWRITINGS:
        mended = re.sub(pattern, replacement, mended)
    note = " The engine itself turns one card of a set at random." if "choice(" in line else ""
    if mended == line:
        mended = "return cards" if note else example
    names = [name for name in ("at", "count", "each") if re.search(rf"\b{name}\(", mended)]
    imports = f" With `from strategies import {', '.join(names)}`, write" if names else " Write"
    return f"{WHAT_A_SET_IS}{note}{imports}:\n    {mended}"


def hint_for_attribute(name: str, of_view: bool) -> str:
    if of_view and (nearest := difflib.get_close_matches(name, View._fields, n=1)):
        return f"Did you mean view.{nearest[0]}?"
    if name.rstrip("s") in _FACES or name == "cards":
        return (
            "A strategy never sees faces, and need not: the engine remembers them, and offers "
            "view.pairs (cards known to match) and view.match (the face-up card's partner)."
        )
    return f"A View has {', '.join(View._fields)}." if of_view else _instead_of("", "each(cards)")


def show_cards(cards: Cards, most: int = 8) -> str:
    """`{0, 3, 7}`. Runs are shortened."""
    runs: list[list[int]] = []
    for place in map(position, each(cards & 2**256 - 1)):
        if runs and runs[-1][1] == place - 1:
            runs[-1][1] = place
        else:
            runs.append([place, place])
    words = [str(a) if a == b else f"{a}{', ' if b == a + 1 else '-'}{b}" for a, b in runs]
    return "{" + ", ".join([*words[:most], "..."] if words[most:] else words) + "}"


def hint_for_answer(answer: object) -> str:
    """The hint for an answer that is no set of cards."""
    if isinstance(answer, list | tuple | set | frozenset | range):
        return (
            f"{WHAT_A_SET_IS} Join sets with |, as in: return view.pairs | view.unseen; "
            "for a list of positions: return sum([at(p) for p in positions])"
        )
    if answer is None:
        return (
            "Every way through the function must end in a `return` of a set, such as view.unseen."
        )
    return "Return a set, such as view.unseen; at(7) is the set of the card at position 7."


def hint_for_empty(answer: int, view: View) -> str:
    """The hint for a set with no card on the table."""
    text = (
        f"It returned the positions {show_cards(answer)}, and the table has "
        f"{show_cards(view.table, 30)}."
    )
    if answer == 0:
        return (
            f"{text} An empty set is 0, never None: test one with `if view.match:`, and write "
            "`a or b` for b when a is empty."
        )
    if answer == view.face_up:
        return (
            f"{text} view.face_up is the card that is turned up already, so it cannot be the "
            "second too. Its partner, if that is known, is view.match: "
            "return view.match or view.unseen"
        )
    if 0 < answer < 256:
        return f"{text} If {answer} is meant as a position, return at({answer})."
    return text
