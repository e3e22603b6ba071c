"""Digests of what a strategy does, by which stored rows of other code are told from its own."""

import contextlib
import hashlib
import marshal
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any

from strategies.agents import AgentStrategy
from strategies.homes import at_home
from strategies.old_fingerprint import old_fingerprints
from strategies.reach import Reach
from strategies.source_text import source_of
from strategies.strategy import Strategy


def fingerprints(strategy: Strategy, pairs: int) -> dict[str, str]:
    """The digests that stored files record of a strategy.

    They change whenever the strategy's play on this table size could, but not for a comment.

    That of the source holds across versions of Python, but not all code has a source.
    """
    with at_home(strategy.home):
        return _fingerprints(strategy, pairs)


def _fingerprints(strategy: Strategy, pairs: int) -> dict[str, str]:
    if isinstance(strategy, AgentStrategy):
        return dict.fromkeys(["fingerprint", "fingerprint_2"], _of_an_agent(strategy))
    values = dict(strategy.params), strategy.lookup_table(pairs), strategy.notes
    facts = Reach([strategy.first, strategy.second], *values).facts
    found = {"fingerprint_2": _digest(facts, _bytecode_of)}
    sources = {fact: source_of(fact) for fact in facts if isinstance(fact, CodeType)}
    if None not in sources.values():
        found["source_fingerprint_2"] = _digest(facts, sources.get)
    with contextlib.suppress(RecursionError, ValueError):  # the old releases failed on it too
        return old_fingerprints(strategy, pairs) | found
    return {"fingerprint": found["fingerprint_2"]} | found


def _of_an_agent(agent: AgentStrategy) -> str:
    """Of a program, only the command and the files that it names can be known."""
    if agent.python:
        return _digest(Reach(agent.code).facts, lambda code: source_of(code) or _bytecode_of(code))
    facts = [agent.command]
    for word in agent.words:
        with contextlib.suppress(OSError):
            if (path := Path(agent.folder, word)).is_file():
                with path.open("rb") as file:
                    facts.append(hashlib.file_digest(file, "sha256").hexdigest())
    return _digest(facts, _bytecode_of)


def _digest(facts: list[Any], spell: Callable[[CodeType], object]) -> str:
    """A digest of plain values.

    Version 2 of marshal does not depend on which of the equal values are one object.
    """
    plain = [spell(fact) if isinstance(fact, CodeType) else fact for fact in facts]
    return hashlib.sha256(marshal.dumps(plain, 2)).hexdigest()[:16]


def _bytecode_of(constant: Any) -> object:
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    if not isinstance(code := constant, CodeType):
        return ascii(constant)
    names = code.co_names, code.co_varnames, code.co_freevars
    signature = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    constants = list(map(_bytecode_of, code.co_consts))
    return code.co_code, code.co_exceptiontable, names, signature, constants
