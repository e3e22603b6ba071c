"""Digests of what a strategy does, by which stored rows of other code are told from its own."""

import contextlib
import hashlib
import marshal
import os
import re
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any

from strategies.agents import AgentStrategy
from strategies.fingerprints.first_digests import old_fingerprints
from strategies.fingerprints.reach import Reach
from strategies.homes import at_home
from strategies.source_text import source_of
from strategies.strategy import Strategy

_NAME_OF_A_SECRET = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8
READS_ENVIRONMENT = "reads_environment"
"""A record has this key if a value of the environment may decide how the strategy plays."""


def fingerprints(strategy: Strategy, pairs: int) -> dict[str, object]:
    """The digests that stored files record of a strategy.

    They change whenever the strategy's play on this table size could, but not for a comment.

    That of the source holds across versions of Python, but not all code has a source.
    """
    with at_home(strategy.home):
        return _fingerprints(strategy, pairs)


def _fingerprints(strategy: Strategy, pairs: int) -> dict[str, Any]:
    reached, variables = _facts_of(strategy, pairs)
    variables |= strategy.home.variables if strategy.home else set()
    facts = _without_the_environment(reached, variables)
    holds_a_value = facts != reached
    remark = {READS_ENVIRONMENT: True} if variables or holds_a_value else {}
    if isinstance(strategy, AgentStrategy):
        digest = _digest(facts, lambda code: source_of(code) or _bytecode_of(code))
        return {"fingerprint": digest, "fingerprint_2": digest} | remark
    found: dict[str, Any] = {"fingerprint_2": _digest(facts, _bytecode_of)} | remark
    sources = {fact: source_of(fact) for fact in facts if isinstance(fact, CodeType)}
    if None not in sources.values():
        found["source_fingerprint_2"] = _digest(facts, sources.get)
    if not holds_a_value:
        with contextlib.suppress(RecursionError, ValueError):  # the old releases failed on it too
            return old_fingerprints(strategy, pairs) | found
    return {"fingerprint": found["fingerprint_2"]} | found


def _facts_of(strategy: Strategy, pairs: int) -> tuple[list[object], set[str]]:
    """What decides its play, and the variables of the environment that it may read."""
    if not isinstance(strategy, AgentStrategy):
        values = dict(strategy.params), strategy.lookup_table(pairs), strategy.notes
        reach = Reach([strategy.first, strategy.second], *values)
    elif strategy.python:
        reach = Reach(strategy.code)
    else:
        return _facts_of_a_program(strategy), set()
    return reach.facts, reach.variables


def _facts_of_a_program(agent: AgentStrategy) -> list[Any]:
    """Only the command and the files that it names can be known."""
    facts = [agent.command]
    for word in agent.words:
        with contextlib.suppress(OSError):
            if (path := Path(agent.folder, word)).is_file():
                with path.open("rb") as file:
                    facts.append(hashlib.file_digest(file, "sha256").hexdigest())
    return facts


def _without_the_environment(facts: list[object], variables: set[str]) -> list[object]:
    """Take out what was read as the file loaded: the values of those variables, and of keys."""
    keys = [name for name in os.environ if _NAME_OF_A_SECRET.search(name)]
    whole = {os.environ.get(name, "") for name in variables} - {""}
    long = {os.environ.get(name, "") for name in (*variables, *keys)}
    secrets = sorted(value for value in long if len(value) >= _SHORTEST_SECRET)

    def cleaned(fact: object) -> object:
        if type(fact) is tuple:
            return tuple(map(cleaned, fact))
        if type(fact) is not str:
            return fact
        for secret in secrets:
            fact = fact.replace(secret, "")
        return "" if fact in whole else fact

    return list(map(cleaned, facts)) if whole or secrets else facts


def _digest(facts: list[object], spell: Callable[[CodeType], object]) -> str:
    """A digest of plain values.

    Version 2 of marshal does not depend on which of the equal values are one object.
    """
    plain = [spell(fact) if isinstance(fact, CodeType) else fact for fact in facts]
    return hashlib.sha256(marshal.dumps(plain, 2)).hexdigest()[:16]


def digest_of_bytecode(facts: list[object]) -> str:
    return _digest(facts, _bytecode_of)


def _bytecode_of(constant: object) -> object:
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    if not isinstance(code := constant, CodeType):
        return ascii(constant)
    names = code.co_names, code.co_varnames, code.co_freevars
    signature = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    constants = list(map(_bytecode_of, code.co_consts))
    return code.co_code, code.co_exceptiontable, names, signature, constants
