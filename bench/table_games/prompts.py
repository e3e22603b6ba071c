"""Read what a player types, from a terminal or a pipe."""

import re
import sys


class Quit(Exception):
    """The player typed `q`, or the input ended."""


def ask(prompt: str) -> str:
    """One line, trimmed and in lower case."""
    print(prompt, end="", flush=True)
    line = sys.stdin.readline() if sys.stdin else ""
    if not line or not (sys.stdin.isatty() and sys.stdout.isatty()):
        print()  # no terminal has echoed a newline
    answer = line.replace("\ufeff", "").strip().lower()
    if not line or answer in ("q", "quit"):
        raise Quit
    return answer


def two_numbers(answer: str) -> tuple[int, int] | None:
    """The numbers in `3 7` or `3,7`."""
    found = re.fullmatch(r"(-?[0-9]{1,18})(?:\s*,\s*|\s+)(-?[0-9]{1,18})", answer)
    return (int(found[1]), int(found[2])) if found else None
