"""Run a command again in a process whose sets of strings have one fixed order.

A notebook or a script cannot start itself again, as the command line does. So if a strategy may
depend on that order, the whole command runs in a worker.
"""

import contextlib
import functools
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextvars import ContextVar
from types import CodeType
from typing import Any

from bench.errors import InputError, Interrupted
from strategies import Strategy
from strategies.fingerprints.reach import Reach
from strategies.hashing import hashes_alike_everywhere, hashes_are_fixed, uses_hashes

_CALLBACKS = "notify", "progress"
_POLL_SECONDS = 0.05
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


def with_fixed_hashes(command: Callable[..., object]) -> Callable[..., object]:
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
        return _in_a_worker(command, specs, keywords, needs)

    return call


def _reusable(argument: object) -> object:
    return list(argument) if isinstance(argument, Iterator) else argument


def _in_a_worker(
    command: Callable[..., Any], specs: Iterable[Any], keywords: dict[str, Any], needs: _StartAgain
) -> Any:
    from bench.processes.shipping import CannotShip, pack
    from bench.processes.workers import MachineFailed, Worker, WorkerLost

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
    listeners = callbacks | {"stdout": sys.stdout.write, "stderr": sys.stderr.write}
    with contextlib.closing(Worker(None, payload, listeners)) as worker:
        worker.begin(_run_the_command, None)
        while True:
            try:
                return worker.answer()
            except Interrupted:  # the command's own, with its finished games
                raise
            except KeyboardInterrupt:
                worker.interrupt()
            except WorkerLost:
                raise MachineFailed.of("the process that played the games ended early") from None


def _run_the_command() -> object:
    from bench.processes.shipping import unpack
    from bench.processes.worker import call_listener, own_payload, own_status

    def pass_on_ctrl_c() -> None:
        while not own_status().interrupted:
            time.sleep(_POLL_SECONDS)
        signal.raise_signal(signal.SIGINT)

    try:
        threading.Thread(target=pass_on_ctrl_c, daemon=True).start()
        command, specs, keywords, callbacks = unpack(own_payload())
        keywords |= {name: functools.partial(call_listener, name) for name in callbacks}
        return command(*specs, **keywords)
    except Interrupted:
        raise
    except KeyboardInterrupt:
        raise Interrupted from None
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
