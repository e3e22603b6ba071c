"""The benchmark behind docs/performance.md. It prints ratios, and passes or fails nothing.

Parts: yardstick, features, startup, memory (the default four); analysis, scale, billion.
"""

import itertools
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from tests.cluster import loopback_cluster
from tests.speed.measure import bench, measure, note, ratio, run, show, side_by_side

FOUR = ("random", "unseen-first", "random-then-memory", "memory")
HERE = Path(__file__).resolve().parent

OWN_MEMORY = """
from strategies import Strategy

def either(wanted, otherwise):
    return wanted or otherwise

def first(view):
    return either(view.pairs, view.unseen)

def second(view):
    return either(view.match, view.unseen)

mine = Strategy("mine", first, second)
"""
BARE_IMPORTS = """
import numba, polars, typer

@numba.njit(cache=True)
def double(number):
    return 2 * number

double(1)
"""


def yardstick():
    """One pinned thread, through all of `run`, over the C program on the same ten pairings."""
    builds = {"as-written": [], "without-pdep": ["-mno-bmi2"] * (os.uname().machine == "x86_64")}
    for name, flags in builds.items():
        measure("cc", "-O3", "-march=native", *flags, "-o", name, HERE / "yardstick.c")

    def in_c(build, a, b):
        """About a second of play, half in each seating."""

        def rate(seats, games):
            return measure(f"./{build}", *seats, games, cores=1).figures["games_per_second"]

        games = int(rate((a, b), 2000) / 2)
        return statistics.harmonic_mean([rate((a, b), games), rate((b, a), games)])

    medians = []
    for a, b in itertools.combinations_with_replacement(FOUR, 2):
        games = 500_000 if b in FOUR[:2] else 4_000_000
        ours, *theirs = side_by_side(
            lambda a=a, b=b, n=games: run(*dict.fromkeys([a, b]), "--games", n).games_per_second,
            *(lambda c=c, a=a, b=b: in_c(c, a, b) for c in builds),
            rounds=5,
        )
        medians.append([ratio(ours, rates)[0] for rates in theirs])
        speed = f"{statistics.median(ours):,.0f} games/s"
        note(f"{a} v {b}", "{:.2f}x, {:.2f}x without pdep; {}".format(*medians[-1], speed), "0.9x")
    means = [statistics.geometric_mean(column) for column in zip(*medians, strict=True)]
    note("Geometric mean", "{:.2f}x, {:.2f}x without pdep".format(*means), "2x")


def features():
    """What threads, output, recall, loading and the other engines cost."""
    Path("mine.py").write_text(OWN_MEMORY)
    many = ("--games", "5m")
    bench("run", "mine", "--load", "mine.py", "--games", 1)
    bench("run", "--games", 1, BENCH_PORTABLE="1")
    one, two = side_by_side(
        lambda: run("--games", "1m").games_per_second,
        lambda: run("--games", "1m", cores=2).games_per_second,
        rounds=5,
    )
    show("Two threads over one", two, one, "1.85x")
    plain, parquet, loaded, recall, optimal, portable, reference = side_by_side(
        lambda: run("memory", *many).guesses_per_second,
        lambda: run("memory", *many, "--out", "rows.parquet").guesses_per_second,
        lambda: run("mine", "--load", "mine.py", *many).guesses_per_second,
        lambda: run("memory:capacity=7", "memory:forget=0.05", "--games", "1m").guesses_per_second,
        lambda: run("optimal", "memory", "--games", "1m").guesses_per_second,
        lambda: run("memory", *many, BENCH_PORTABLE="1").guesses_per_second,
        lambda: run("memory", "--games", 300, "--engine", "reference").guesses_per_second,
        rounds=5,
    )
    show("With --out rows.parquet, over no output", parquet, plain, "0.6x")
    show("A loaded copy of memory, over the built-in", loaded, plain, "0.95x")
    show("capacity=7 v forget=0.05, over perfect recall", recall, plain, "0.33x")
    show("optimal v memory, over memory v memory", optimal, plain, "-")
    show("The portable path, over the tuned one", portable, plain, "-")
    show("The kernel, over the reference engine", plain, reference, "-")
    # Two seatings of the same kind with games of very different lengths part the two costs.
    long = statistics.median(run("random", "--games", "1m").guesses_per_second for _ in range(3))
    short_guesses, long_guesses = 41.4435, 676
    short_ns, long_ns = short_guesses / statistics.median(plain) * 1e9, long_guesses / long * 1e9
    guess_ns = (long_ns - short_ns) / (long_guesses - short_guesses)
    note(
        "A guess; the rest of a game",
        f"{guess_ns:.1f} ns; {short_ns - short_guesses * guess_ns:.0f} ns",
    )
    thirty = run("memory:capacity=1..30", "--games", 2).figures["play_seconds"]
    note("A pairing beyond its games", f"{thirty / 435 * 1e3:.1f} ms", "a few ms")


def startup():
    """The whole command, over a process that only imports the libraries."""
    Path("bare.py").write_text(BARE_IMPORTS)
    measure(sys.executable, "bare.py")
    command = ("run", "--games", 100_000, "--threads", 2)
    bare, warm, cold = side_by_side(
        lambda: measure(sys.executable, "bare.py").seconds,
        lambda: bench(*command).seconds,
        lambda: bench(*command, BENCH_CACHE=tempfile.mkdtemp(dir=".")).seconds,
        rounds=5,
    )
    show("Warm run, over bare imports", warm, bare, "at most 1.6x")
    extra = [one - other for one, other in zip(cold, warm, strict=True)]
    show("What a cold cache adds, over bare imports", extra, bare, "at most 10x")
    note("Bare, warm, cold", ", ".join(f"{statistics.median(t):.1f} s" for t in (bare, warm, cold)))


def memory():
    for games, out in itertools.product(("1m", "100m"), ([], ["--out", "rows.parquet"])):
        peak = run("memory", "--games", games, *out, cores=2).megabytes
        note(" ".join(["Peak memory, --games", games, *out]), f"{peak:.0f} MB", "400 MB")
    peak = run("memory", "--games", "20m", "--out", "rows.csv", cores=2).megabytes
    note("Peak memory, --games 20m --out rows.csv", f"{peak:.0f} MB", "400 MB")
    peak = bench("run", "--games", "1m", "--threads", 2, BENCH_CACHE="cold").megabytes
    note("Peak memory with a cold cache", f"{peak:.0f} MB", "400 MB")


def analysis():
    for games in 40, 400, 4000:
        written = bench("simulate", "--games", games, "--seed", 1)
        read = bench("analyze")
        cost = f"{read.seconds:.1f} s, {read.megabytes:.0f} MB"
        note(
            f"Transcript of {games} games", f"{cost}; {read.seconds / written.seconds:.2f}x writing"
        )
    for games, name in ("10m", "rows.csv"), ("10m", "rows.parquet"), ("100m", "rows.parquet"):
        played = run("memory", "--games", games, "--out", name, cores=2)
        read = bench("analyze", name, "--json")
        assert read.figures["statistics"] == played.figures["statistics"]
        note(f"{games} rows of {name}", f"{read.seconds:.1f} s, {read.megabytes:.0f} MB", "400 MB")
    for specs in ["random"], ["optimal"], ["optimal", "random"]:
        seconds = bench("exact", *specs).seconds
        note(
            f"exact {' '.join(specs)}, start-up included", f"{seconds:.1f} s for {len(specs) ** 2}"
        )


def scale():
    def with_checkpoint():
        shutil.rmtree("study", ignore_errors=True)
        return run("--games", "1m", "--checkpoint", "study", cores=2).games_per_second

    plain, saved = side_by_side(
        lambda: run("--games", "1m", cores=2).games_per_second, with_checkpoint, rounds=7
    )
    show("With --checkpoint, over no output", saved, plain, "0.8x")
    minute = ("--games", int(10 * statistics.median(plain)))
    with loopback_cluster(Path.cwd()) as cluster:
        local, remote = side_by_side(
            lambda: run(*minute, cores=2).games_per_second,
            lambda: run(*minute, "--scheduler", cluster.address, cores=2).games_per_second,
            rounds=3,
        )
    show("Two one-thread workers, over two threads", remote, local, "0.8x")


def billion():
    played = run("memory", "--games", "1b", cores=2)
    figures = played.figures["statistics"]
    assert figures["p1_wins"] + figures["p2_wins"] + figures["ties"] == figures["games"] == 10**9
    note("A billion games", f"{played.seconds:.0f} s, {played.megabytes:.0f} MB", "400 MB")
    note("Their mean guesses", f"{figures['mean_guesses']:.5f}", "41.44352 exactly")
    note("Player 1's win rate", f"{figures['p1_wins'] / 1e9:.6f}", "0.466334 exactly")


def main(names):
    parts = {
        part.__name__: part
        for part in (yardstick, features, startup, memory, analysis, scale, billion)
    }
    if unknown := set(names) - set(parts):
        sys.exit(f"No part is called {unknown.pop()}. Choose from {', '.join(parts)}.")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        bench("run", *FOUR, "optimal", "--games", 1)  # warms the cache
        note("Measure", "Result", "Target")
        note("---", "---", "---")
        for name in names or list(parts)[:4]:
            parts[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
