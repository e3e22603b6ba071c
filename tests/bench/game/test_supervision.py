"""The limits on a call count what the call itself does, whatever else the machine is doing."""

import sys
import time

import numba
import numpy as np
import pytest

import bench
from bench.game import call_limits
from bench.game.call_limits import CallTimer, Limit, Mark
from strategies import Strategy
from strategies.builtin.simple import match_else_unseen, pair_else_unseen


def ticks_until_overdue(cpu_seconds_a_tick):
    clock = CallTimer(Mark(calls=1, calling=True))
    for tick in range(10_000):
        if limit := clock.tick(tick * cpu_seconds_a_tick):
            return limit, tick * call_limits.tick_seconds()


@pytest.mark.parametrize(
    ("share_of_a_core", "limit", "seconds"),
    [(1, Limit.COMPUTING, 3), (1 / 64, Limit.COMPUTING, 3 * 64), (0, Limit.SLEEPING, 60)],
)
def test_a_call_gets_its_time_however_busy_the_core(share_of_a_core, limit, seconds):
    assert ticks_until_overdue(share_of_a_core * call_limits.tick_seconds()) == (limit, seconds)


def replay_with(first):
    return bench.replay(Strategy("mine", first, match_else_unseen), "memory", seed=1, pairs=2)


def test_a_short_sleep_is_no_fault(impatient):
    def first(view):
        time.sleep(0 if view.guesses else 2 * call_limits.CALL_SECONDS)
        return pair_else_unseen(view)

    assert "Congrats" in replay_with(first)


def test_an_endless_sleep_is_a_fault(impatient, monkeypatch):
    monkeypatch.setattr(call_limits, "SLEEP_SECONDS", 0.2)
    with pytest.raises(bench.FaultError, match=r"(?s)within 0.2 seconds.*It was waiting"):
        replay_with(lambda view: time.sleep(100))


def test_the_time_that_numba_compiles_does_not_count(impatient):
    @numba.njit
    def spread(number):
        return np.std(np.arange(number))

    assert "Congrats" in replay_with(lambda view: spread(3) and pair_else_unseen(view))


@pytest.mark.parametrize("text", ["a line\n", "no end of line", "x" * 10**5], ids=len)
def test_printing_is_capped_with_one_notice(capsys, text):
    def first(view):
        print(text, end="")
        print(text, end="", file=sys.stderr)
        return pair_else_unseen(view)

    bench.run(Strategy("chatty", first, match_else_unseen), games=30, engine="reference")
    output, errors = capsys.readouterr()
    assert output == ""
    assert errors.startswith(text[:100])
    assert len(errors) < 21_000
    assert errors.count("\n") <= 102
    assert errors.count("is left out") == 1
