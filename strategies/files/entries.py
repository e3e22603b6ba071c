"""Load a file as an entry: its strategies are named after the file."""

import contextlib
import dataclasses
import io
import os
import sys
import warnings
from collections.abc import Iterator

from strategies.agents import AgentStrategy, program, with_file, words_of
from strategies.entry_names import legal_name
from strategies.files.hand_ins import HandIn
from strategies.files.loading import read_file
from strategies.strategy import Strategy

_LONGEST_OWN_NAME = 24


def load_entry(entry: HandIn, source: str = "") -> list[Strategy]:
    """`source` is the class's folder, as commands name it."""
    if entry.command:
        return [_as_a_program(entry, source)]
    with _on_its_own(entry):
        own = read_file(entry.path, entry.name).own
    return named_after(entry.name, [_in_its_folder(strategy, entry) for strategy in own])


def _as_a_program(entry: HandIn, source: str) -> Strategy:
    """It runs in its own folder. So the teacher's files that the command names get whole paths."""
    own_words = with_file(entry.command, entry.path.name)
    words = [
        os.path.abspath(word) if "{}" not in word and os.path.isfile(word) else own
        for word, own in zip(words_of(entry.command), own_words, strict=True)
    ]
    if words_of(entry.command)[0] == "{}":
        words[0] = str(entry.path)
    shown = source if os.path.isfile(source) else os.path.join(source, entry.file)
    agent = program(entry.name, with_file(entry.command, shown))
    return dataclasses.replace(agent, started_by=tuple(words), folder=str(entry.path.parent))


def _in_its_folder(strategy: Strategy, entry: HandIn) -> Strategy:
    if not isinstance(strategy, AgentStrategy):
        return strategy
    return dataclasses.replace(strategy, folder=str(entry.path.parent))


def named_after(name: str, strategies: list[Strategy]) -> list[Strategy]:
    """A file's strategies, named after their entry.

    A lone strategy gets the name itself, and several get `name.own`.
    """
    named: dict[str, Strategy] = {}
    longest = max(40, len(name) + 16)
    for number, strategy in enumerate(strategies, 1):
        own = legal_name(strategy.name)[:_LONGEST_OWN_NAME].strip("-")
        whole = f"{name}.{own}"[:longest] if strategies[1:] else name
        whole = f"{name}.{number}" if whole in named else whole
        named[whole] = dataclasses.replace(strategy, name=whole)
    return list(named.values())


@contextlib.contextmanager
def _on_its_own(entry: HandIn) -> Iterator[None]:
    """Keep a loading file to itself.

    No input and no output; and what a script often changes is put back.
    """
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.chdir(entry.folder or os.getcwd()))  # where its data is
        stack.enter_context(warnings.catch_warnings())
        stack.enter_context(_in_silence())
        stack.callback(_restore, dict(os.environ), sys.getrecursionlimit())
        yield


def _restore(variables: dict[str, str], recursion_limit: int) -> None:
    sys.setrecursionlimit(max(recursion_limit, sys.getrecursionlimit()))  # it may need more
    if os.environ != variables:
        os.environ.clear()
        os.environ.update(variables)


@contextlib.contextmanager
def _in_silence() -> Iterator[None]:
    """Drop all output, also of programs that a file starts, which inherit the descriptors."""
    streams = sys.stdin, sys.stdout, sys.stderr
    copies = {descriptor: os.dup(descriptor) for descriptor in (0, 1, 2)}
    nowhere = open(os.devnull, "r+", encoding="utf-8", errors="replace")  # noqa: SIM115
    for descriptor in copies:
        os.dup2(nowhere.fileno(), descriptor)
    sys.stdin = io.StringIO()
    sys.stdout = sys.stderr = nowhere  # left open, as a logger may hold on to it
    try:
        yield
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams
        for descriptor, copy in copies.items():
            os.dup2(copy, descriptor)
            os.close(copy)
