"""What must hold where features meet. A new kind of player, command or rule needs its cells."""

import os
from typing import NamedTuple

from tests.helpers import CAREFUL, POLICY, PROGRAM, REMEMBERER, agent_flag

# A: it agrees with games on the reference engine. R: it is refused.
KINDS_BY_COMMANDS = """
           run compare explain exact best-reply tune verify tournament simulate replay analyze cards fit
compiled   A   A       A       A     A          A    A      A          A        A      A       A     A
numba      A   A       A       R     A          A    A      A          A        A      A       A     A
python     A   A       A       A     A          A    A      A          A        A      A       A     A
chance     A   A       A       R     A          A    A      A          A        A      A       A     A
notes      A   A       A       R     A          A    A      A          A        A      A       A     A
capacity   A   A       A       A     A          A    A      A          A        A      A       A     A
forgetful  A   A       A       R     A          A    A      A          A        A      A       A     A
agent      A   A       A       R     R          R    R      A          A        A      A       R     A
program    A   A       A       R     R          R    R      A          A        A      A       R     A
policy     A   A       A       R     R          R    R      A          A        A      A       R     A
"""  # noqa: E501
# Under a rule, a kind is refused if either table says so.
RULES_BY_COMMANDS = """
           run compare explain exact best-reply tune verify tournament simulate replay analyze cards fit
standard   A   A       A       A     A          A    A      A          A        A      A       A     A
rank       A   A       A       R     A          A    A      A          A        A      A       A     A
no-extra   A   A       A       A     A          A    A      A          A        A      A       A     A
both       A   A       A       R     A          A    A      A          A        A      A       A     A
columns    A   A       A       A     A          A    A      A          A        A      A       A     A
alone      A   A       A       A     R          A    A      R          A        A      A       R     A
three      A   A       A       R     R          A    A      R          A        A      A       R     A
"""  # noqa: E501
ON_THE_GPU = "run", "compare", "tune"
"""With --engine gpu these have the same cells. What the GPU cannot play, the CPU must."""
PLAY_NO_STRATEGY = {"strategies", "solve", "deal", "solitaire", "letters", "help"}

RULES = {
    "standard": {},
    "rank": {"match": "rank"},
    "no-extra": {"extra_turn": False},
    "both": {"match": "rank", "extra_turn": False},
    "columns": {"columns": 3},
    "alone": {"players": 1},
    "three": {"players": 3},
}


class Kind(NamedTuple):
    runs_as: str
    source: str
    recall: str = ""
    command: str = ""


_PLAIN = CAREFUL.replace("careful", "mine")
_SECOND = "def second(view):\n"
KINDS = {
    "compiled": Kind("compiled", _PLAIN),
    "numba": Kind("numba", "import numba\n" + _PLAIN.replace("def ", "@numba.njit\ndef ")),
    "python": Kind("python", _PLAIN.replace(_SECOND, _SECOND + "    print(end='')\n")),
    "chance": Kind(
        "python",
        "import random\n"
        + _PLAIN.replace("view.singles", "(random.random() < 0.5 and view.singles)"),
    ),
    "notes": Kind(
        "compiled",
        _PLAIN.replace(_SECOND, _SECOND + "    notes[0] += 1\n")
        .replace("(view)", "(view, notes)")
        .replace("view.singles", "(notes[0] % 2 and view.singles)")
        .replace("second)", "second, notes=1)"),
    ),
    "capacity": Kind("compiled", _PLAIN, "capacity=3"),
    "forgetful": Kind("compiled", _PLAIN, "forget=0.2,slip=0.2"),
    "agent": Kind("agent", REMEMBERER.replace("Rememberer", "Mine")),
    "policy": Kind("policy", POLICY.replace("Recaller", "Mine")),
    "program": Kind("agent", PROGRAM, command=agent_flag("mine", "mine.py", os.devnull)),
}


def cells(table):
    """By row and command: whether it agrees."""
    commands, *rows = map(str.split, table.strip().splitlines())
    return {
        (name, command): {"A": True, "R": False}[cell]
        for name, *row in rows
        for command, cell in zip(commands, row, strict=True)
    }
