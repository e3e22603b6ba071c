"""Agents: players that see the faces of the cards, and do their own remembering."""

from __future__ import annotations

import abc
import inspect
import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NoReturn

from groundwork.command_lines import as_a_line
from groundwork.messages import Option
from strategies.entry_names import legal_name
from strategies.strategy import Strategy, StrategyError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

SHOWN, REMEMBERED = OBSERVING = "shown", "remembered"
"""What a learner may observe."""

Commands = str | Iterable[str] | Mapping[str, str | Sequence[str]]
"""`NAME=COMMAND`, or several; or by name, a command or its words."""


class Agent(abc.ABC):
    """Subclass this, and write `pick` and whichever other methods you need.

    One object plays many games, in a process of its own. Positions count from 0 and seats from 1.
    It is named after its class, unless that has a `name`.
    """

    def game(  # noqa: B027
        self, pairs: int, columns: int, players: int, seat: int, rules: str, seed: int
    ) -> None:
        """A new game begins. `random` and `numpy.random` have been seeded with `seed`."""

    def shown(self, seat: int, position: int, kind: int, face: str) -> None:  # noqa: B027
        """Anyone has turned a card. Cards match if their `kind` is the same."""

    def taken(self, seat: int, first: int, second: int) -> None:  # noqa: B027
        """A pair leaves the table."""

    @abc.abstractmethod
    def pick(self, card: int, may_pass: bool) -> int | str:
        """The position for card 1 or 2 of a guess; or "pass", if `may_pass`."""

    def end(self, matches: list[int]) -> None:  # noqa: B027
        """The game is over, with these matches for each seat."""


class Policy(abc.ABC):
    """An agent that answers for many games at once. Subclass this, and write `act`.

    It is named as an Agent is. The number of rows does not change in an object's life.
    """

    observe = SHOWN
    """Or "remembered", as for the environments."""
    may_wait: bool | None = None
    """Whether a call in which a row has no move leaves that row's later answers as good as they
    were. By default that is tested."""

    @abc.abstractmethod
    def act(
        self, observations: NDArray[np.uint8], masks: NDArray[np.int8], starts: NDArray[np.bool_]
    ) -> ArrayLike:
        """A position for each row, which is one seat of one game from call to call.

        Args:
            observations: [row, position], as the environments give them.
            masks: [row, position]; 1 for a face-down card. The answer for a row with no move is
                dropped: its observation is all zeros, and its mask all ones.
            starts: [row]; whether a new game has begun.
        """


PythonAgent = Agent | Policy


def _has_no_view(view: object) -> NoReturn:
    raise TypeError("an agent is told of cards, and is never shown a View")


@dataclass(frozen=True, eq=False, kw_only=True)
class AgentStrategy(Strategy):
    """An agent, as specs and rows know it. It has `python` or a `command`."""

    python: object = None
    """A subclass of Agent or Policy, or an object of one."""
    command: str = ""
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ), repr=False)
    """The user's own. That of a worker process has more."""
    started_by: tuple[str, ...] = ()
    """The words to run, where `command` is only for reports."""
    folder: str = field(default_factory=os.getcwd)

    @property
    def code(self) -> tuple[object, ...]:
        return (self.python,)

    @property
    def words(self) -> list[str]:
        """Those of the command, as this system reads them."""
        return list(self.started_by) or words_of(self.command)


def words_of(command: str) -> list[str]:
    if os.name == "nt":
        return [word.strip('"') for word in shlex.split(command, posix=False)]
    return list(map(os.path.expanduser, shlex.split(command)))


def is_python_agent(value: object) -> bool:
    if isinstance(value, type):
        return issubclass(value, PythonAgent) and not inspect.isabstract(value)
    return isinstance(value, PythonAgent)


def is_policy(agent: object) -> bool:
    return issubclass(agent if isinstance(agent, type) else type(agent), Policy)


def python_agent(agent: object) -> AgentStrategy:
    if not is_python_agent(agent):
        raise StrategyError(
            f"{agent!r} cannot play. Write a subclass of strategies.Agent with a method `pick`, "
            "or of strategies.Policy with `act`."
        )
    observe = getattr(agent, "observe", None)
    if is_policy(agent) and observe not in OBSERVING:
        raise StrategyError(
            f"The `observe` of a Policy is 'shown' or 'remembered', not {observe!r}."
        )
    its_class = agent if isinstance(agent, type) else type(agent)
    name = vars(agent).get("name") or vars(its_class).get("name") or its_class.__name__
    description = (its_class.__doc__ or "An agent.").strip().partition("\n")[0]
    return AgentStrategy(
        legal_name(str(name)), _has_no_view, _has_no_view, python=agent, description=description
    )


def program(name: str, command: str | Sequence[str]) -> AgentStrategy:
    if not isinstance(command, str):
        command = as_a_line(map(os.fspath, command))
    agent = AgentStrategy(name, _has_no_view, _has_no_view, command=command.strip())
    try:
        is_empty = not agent.words
    except ValueError as error:
        raise StrategyError(
            Option("agent", name) + f": mend the quotes of its command ({error})."
        ) from None
    if is_empty:
        raise StrategyError(
            Option("agent", name) + f': give a command too, like {name}="java Player".'
        )
    return agent


def programs(commands: Commands) -> list[AgentStrategy]:
    if isinstance(commands, Mapping):
        return [program(name, command) for name, command in commands.items()]
    found = []
    for written in [commands] if isinstance(commands, str) else commands:
        name, equals, command = str(written).partition("=")
        if not equals:
            raise StrategyError(
                Option("agent") + f' takes NAME=COMMAND, like mine="java Player"; not {written!r}.'
            )
        found.append(program(name, command))
    return found


def runners(commands: str | Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    """By suffix, the command that runs such a file, from `SUFFIX=COMMAND`."""
    if isinstance(commands, Mapping):
        commands = [f"{suffix}={command}" for suffix, command in commands.items()]
    found: dict[str, str] = {}
    for written in [commands] if isinstance(commands, str) else commands:
        suffix, _, command = str(written).partition("=")
        suffix = "." + suffix.strip().lower().lstrip("*.")
        try:
            words = words_of(command)
        except ValueError:
            words = []
        if suffix in found or not suffix[1:].isalnum() or not any("{}" in word for word in words):
            raise StrategyError(
                Option("run")
                + " takes a suffix once, and a command with {} for the file: like "
                + f'.java="java {{}}"; not {written!r}.'
            )
        found[suffix] = command.strip()
    return found


def with_file(command: str, file: str) -> list[str]:
    """The words of a runner's command. As the program itself, a file needs its folder."""
    words = words_of(command)
    path = os.path.join(".", file) if words[0] == "{}" or file.startswith("-") else file
    return [word.replace("{}", path) for word in words]
