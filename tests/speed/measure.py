"""Run commands under measurement, and take ratios side by side."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

ROUNDS = 3
CORES = sorted(os.sched_getaffinity(0))


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    @property
    def figures(self):
        return json.loads(self.output)

    @property
    def games_per_second(self):
        return self.figures["statistics"]["games"] / self.figures["play_seconds"]

    @property
    def guesses_per_second(self):
        return self.games_per_second * self.figures["statistics"]["mean_guesses"]


def measure(*command, cores=2, **environment):
    """Run a command on `cores` cores; give its wall time, peak memory and output."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            env=os.environ | environment,
            preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]),
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = status
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{errors.read()}")
        return Measured(seconds, usage.ru_maxrss * 1024 / 1e6, output.read())


def bench(*arguments, **options):
    return measure(sys.executable, "-m", "bench", *arguments, **options)


def run(*arguments, cores=1, **options):
    """`bench run` with a thread on each of `cores` cores."""
    return bench(
        "run", *arguments, "--seed", 1, "--json", "--threads", cores, cores=cores, **options
    )


def side_by_side(*measurements, rounds=ROUNDS):
    """Take the measurements in turn, several times over. Gives one list of values for each."""
    return list(zip(*([take() for take in measurements] for _ in range(rounds)), strict=True))


def ratio(ours, theirs):
    """The median over the rounds, and the range."""
    ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
    return statistics.median(ratios), min(ratios), max(ratios)


def show(what, ours, theirs, target):
    median, low, high = ratio(ours, theirs)
    note(what, f"{median:.3g}x ({low:.3g} to {high:.3g})", target)


def note(what, value, target="-"):
    print(f"| {what} | {value} | {target} |", flush=True)
