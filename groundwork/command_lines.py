"""Command lines for the reader to copy, which play or count the same games again."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Mapping

from groundwork.labels import BUILT_IN_NAMES, Seating, name_in
from groundwork.messages import Option
from groundwork.version import VERSION

Flags = Mapping[str, object]
"""Values by keyword, like `{"seed": 7}`, as an Option takes them. None is left out.

A list repeats its flag.
"""
LoadFlags = Mapping[str, str]
"""By name, the `load_flag` that finds each strategy that is not built in."""

UNKNOWN_FILE = "FILE.py"


def as_a_line(words: Iterable[str]) -> str:
    """Quoted for this system's shell. That of Windows knows only double quotes."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def command_line(
    command: str, arguments: Iterable[str], flags: Flags, load_flags: Iterable[str] = ()
) -> str:
    """A whole command, quoted for a shell. It loads each file once."""
    parts = [as_a_line(["bench", command, *arguments]), spell(flags), *dict.fromkeys(load_flags)]
    return " ".join(filter(None, parts))


def spell(flags: Flags) -> str:
    words = []
    for keyword, given in flags.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None:
                words += Option(keyword, value).words
    return as_a_line(words)


def switches(**given: object) -> Flags:
    """Those of some switches that are on."""
    return {keyword: True for keyword, is_on in given.items() if is_on}


def load_flag(source: str) -> str:
    return spell({"load": source})


def agent_flag(name: str, command: str) -> str:
    return spell({"agent": f"{name}={command}"})


def replay_command(
    seed: int | None,
    table: Flags,
    seating: Seating,
    game: int | None,
    load_flags: LoadFlags,
    result: str = "",
) -> str:
    """With the game's `result`, the command notices a strategy that has been edited since."""
    needed = [load_flags[name] for name in map(name_in, seating) if name in load_flags]
    may_change = not BUILT_IN_NAMES.issuperset(map(name_in, seating))
    expected = result if result and may_change else None
    flags = {"seed": seed, "game": game, **table, "expect": expected}
    return command_line("replay", seating, flags, needed)


def provenance(command: str, output: Flags) -> dict[str, str]:
    """What every JSON and Parquet file says of its making. `output` is the flag that wrote it."""
    return {"version": VERSION, "invocation": f"{command} {spell(output)}"}
