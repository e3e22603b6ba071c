"""Run a command again in a process whose sets of strings have one fixed order.

A notebook or a script cannot start itself again, as the command line does. So if a strategy may
depend on that order, the whole command runs in a child, which reports back through a pipe.
"""

import contextlib
import functools
import io
import os
import pickle
import signal
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextvars import ContextVar
from types import CodeType
from typing import Any, BinaryIO

from bench.errors import InputError, RunError
from bench.game.faults import Raised
from strategies import Strategy
from strategies.hashing import FIXED_HASHES, hashes_alike_everywhere, hashes_are_fixed, uses_hashes
from strategies.homes import shared_path
from strategies.reach import Reach

_STARTER = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_CALLBACKS = "notify", "progress"
_may_start_again = ContextVar("may_start_again", default=False)


class _StartAgain(BaseException):
    def __init__(self, strategies: Collection[Strategy], names: list[str]) -> None:
        self.strategies = strategies
        self.names = names


def require_fixed_hashes(strategies: Collection[Strategy]) -> None:
    """Call it before any game, with the strategies that are not built in."""
    if hashes_are_fixed() or not _may_start_again.get():
        return
    if names := [strategy.name for strategy in strategies if _may_depend_on_hashes(strategy)]:
        raise _StartAgain(strategies, names)


def _may_depend_on_hashes(strategy: Strategy) -> bool:
    if strategy.home and strategy.home.uses_hashes:
        return True
    reach = Reach(strategy.code)
    if not all(hashes_alike_everywhere(member) for found in reach.sets for member in found):
        return True
    return any(isinstance(fact, CodeType) and uses_hashes(fact) for fact in reach.facts)


def with_fixed_hashes(command: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(command)
    def call(*specs: Any, **keywords: Any) -> Any:
        specs = tuple(map(_reusable, specs))
        keywords = {name: _reusable(value) for name, value in keywords.items()}
        token = _may_start_again.set(True)
        try:
            return command(*specs, **keywords)
        except _StartAgain as request:
            needs = request
        finally:
            _may_start_again.reset(token)
        return _in_a_child(command, specs, keywords, needs)

    return call


def _reusable(argument: Any) -> Any:
    return list(argument) if isinstance(argument, Iterator) else argument


def _in_a_child(
    command: Callable[..., Any], specs: Iterable[Any], keywords: dict[str, Any], needs: _StartAgain
) -> Any:
    import subprocess

    from bench.processes.shipping import CannotShip, pack

    callbacks = {name: keywords.pop(name) for name in _CALLBACKS if name in keywords}
    if client := getattr(keywords.get("scheduler"), "scheduler", None):
        keywords["scheduler"] = client.address
    try:
        payload = pack((command, specs, keywords, list(callbacks)), needs.strategies, True)
    except CannotShip as error:
        raise InputError(
            f"{needs.names[0]} uses sets, whose order can differ each time Python starts, and it "
            f"cannot be copied to a process with a fixed order ({error}). Put it in a file and "
            "load that, or start Python with the environment variable PYTHONHASHSEED=0."
        ) from None
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _STARTER, *shared_path()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | FIXED_HASHES,
        start_new_session=True,  # Ctrl-C is passed on, once
    ) as child:
        assert child.stdin
        pickle.dump(payload, child.stdin)
        child.stdin.flush()
        return _outcome(child, callbacks | {"stdout": sys.stdout.write, "stderr": sys.stderr.write})


def _outcome(child: Any, callbacks: dict[str, Callable[..., Any]]) -> Any:
    while True:
        try:
            name, *arguments = pickle.load(child.stdout)
            if name in callbacks:
                callbacks[name](*arguments)
                continue
        except KeyboardInterrupt:
            child.stdin.close()
            continue
        except EOFError:
            raise RunError(
                "The process that played the games ended early. It may have run out of memory."
            ) from None
        if name == "result":
            return arguments[0]
        error, cause = arguments
        raise error from cause.exception()


class _Forwarded(io.TextIOBase):
    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send

    def write(self, text: str) -> int:
        self._send(text)
        return len(text)


def _interrupt_when_closed(orders: int) -> None:
    """The parent closes them at Ctrl-C, and by ending."""
    os.read(orders, 1)
    signal.raise_signal(signal.SIGINT)


def serve() -> None:
    import threading

    import cloudpickle

    from bench.processes.shipping import unpack

    payload = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_interrupt_when_closed, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    answers: BinaryIO = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(*message: Any) -> None:
        with contextlib.suppress(BrokenPipeError):
            answers.write(cloudpickle.dumps(message))
            answers.flush()

    sys.stdout = _Forwarded(functools.partial(send, "stdout"))
    sys.stderr = _Forwarded(functools.partial(send, "stderr"))
    try:
        command, specs, keywords, callbacks = unpack(payload)
        keywords |= {name: functools.partial(send, name) for name in callbacks}
        outcome: tuple[Any, ...] = "result", command(*specs, **keywords)
    except BaseException as error:
        outcome = "error", error, Raised(error.__cause__)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    send(*outcome)
