"""The benchmark behind docs/performance.md. It prints ratios, and passes or fails nothing.

Parts: yardstick, features, ways, studied, seats, analysis, startup, memory (the default);
lists, output, explain, fit, replies, agents, learners, searches, tournament, scale, billion;
and gpu, which needs one and nvcc.
"""

import compileall
import functools
import itertools
import operator
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.game.chance import seating_key
from groundwork.rules import Rules
from tests.cluster import loopback_cluster
from tests.people import crowd, flips_of, save
from tests.speed.measure import CORES, bench, measure, note, ratio, run, show, side_by_side
from tests.valley import BEST_SCORE

FOUR = ("random", "unseen-first", "random-then-memory", "memory")
HERE = Path(__file__).resolve().parent

OWN = ("--load", HERE / "strategies_measured.py")
GROUP_BY = """
import sys
import polars as pl

rows = (pl.scan_csv if sys.argv[1].endswith("csv") else pl.scan_parquet)(sys.argv[1])
rows.group_by("p1", "p2").agg(
    pl.len(),
    pl.col("p1_matches", "p2_matches", "guesses").mean(),
    pl.col("guesses", "p1_longest_streak", "p2_longest_streak").max().name.suffix("_max"),
    (pl.col("winner") == 1).sum(),
).collect(engine="streaming")
"""
BARE_IMPORTS = """
import numpy, llvmlite.binding, typer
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
        note(f"{a} v {b}", "{:.2f}x, {:.2f}x without pdep; {}".format(*medians[-1], speed), "1.3x")
    means = [statistics.geometric_mean(column) for column in zip(*medians, strict=True)]
    note("Geometric mean", "{:.2f}x, {:.2f}x without pdep".format(*means), "3x")


def gpu():
    """All of `run` on the GPU, over the CUDA program, over other strategies and over the CPU."""
    if not (shutil.which("nvcc") and shutil.which("nvidia-smi")):
        sys.exit("The part gpu needs an NVIDIA GPU, and nvcc.")
    measure("nvcc", "-O3", "-arch=native", "-o", "in-cuda", HERE / "yardstick.cu")

    def on_the_gpu(*arguments):
        played = run(*arguments, "--engine", "gpu", cores=len(CORES))
        assert played.figures["engine"] == "gpu"
        return played

    def in_cuda(seating, games):
        return measure("./in-cuda", *seating, games, seating_key(1, Rules(), seating))

    medians = []
    for seating in itertools.combinations_with_replacement(FOUR, 2):
        games = 500_000_000 if seating[1] in FOUR[:2] else 4_000_000_000
        ours, theirs = side_by_side(
            functools.partial(
                on_the_gpu, *dict.fromkeys(seating), "--fixed-seats", "--games", games
            ),
            functools.partial(in_cuda, seating, games),
        )
        assert ours[0].figures["statistics"]["p1_wins"] == theirs[0].figures["p1_wins"]
        rates = [played.games_per_second for played in ours]
        their_rates = [played.figures["games_per_second"] for played in theirs]
        medians.append(ratio(rates, their_rates)[0])
        show(" v ".join(seating) + ", over CUDA", rates, their_rates, "1x")
    note("Geometric mean", f"{statistics.geometric_mean(medians):.2f}x", "1x")
    plain, *others, on_the_cpu = side_by_side(
        lambda: on_the_gpu("memory", "--games", "4b").guesses_per_second,
        lambda: on_the_gpu("optimal", "--games", "2b").guesses_per_second,
        lambda: on_the_gpu("mine", *OWN, "--games", "4b").guesses_per_second,
        lambda: on_the_gpu("memory:capacity=7", "--games", "1b").guesses_per_second,
        lambda: run("memory", "--games", "300m", cores=len(CORES)).guesses_per_second,
    )
    for name, rates in zip(("optimal", "A loaded strategy", "capacity=7"), others, strict=True):
        show(f"{name}, over memory", rates, plain, "0.4x")
    show(f"memory, over {len(CORES)} cores", plain, on_the_cpu, "10x")


def features():
    """What threads, output, recall, loading and the other engines cost."""
    many = ("--games", "5m")
    bench("run", "mine", *OWN, "--games", 1)
    bench("run", "--games", 1, BENCH_PORTABLE="1")
    one, two = side_by_side(
        lambda: run("--games", "1m").games_per_second,
        lambda: run("--games", "1m", cores=2).games_per_second,
        rounds=5,
    )
    show("Two threads over one", two, one, "1.85x")
    plain, portable = side_by_side(
        lambda: run("memory", *many).guesses_per_second,
        lambda: run("memory", *many, BENCH_PORTABLE="1").guesses_per_second,
        rounds=5,
    )
    loaded, built_in = side_by_side(
        lambda: run("mine", *OWN, "--games", "20m").guesses_per_second,
        lambda: run("memory", "--games", "20m").guesses_per_second,
        rounds=5,
    )
    show("A loaded copy of memory, over the built-in", loaded, built_in, "0.95x")
    show("The portable path, over the tuned one", portable, plain, "-")
    # Two seatings of the same kind with games of very different lengths part the two costs.
    long = statistics.median(run("random", "--games", "1m").guesses_per_second for _ in range(3))
    short_guesses = 41.4435
    long_guesses = 676
    short_ns = short_guesses / statistics.median(plain) * 1e9
    long_ns = long_guesses / long * 1e9
    guess_ns = (long_ns - short_ns) / (long_guesses - short_guesses)
    note(
        "A guess; the rest of a game",
        f"{guess_ns:.1f} ns; {short_ns - short_guesses * guess_ns:.0f} ns",
    )
    thirty = run("memory:capacity=1..30", "--games", 2).figures["play_seconds"]
    note("A pairing beyond its games", f"{thirty / 435 * 1e3:.1f} ms", "a few ms")


def ways():
    """A loaded copy of `memory` against the built-in one, in each way of running it."""
    own = ("mine", "memory", *OWN, "--games")
    jitted = ("jitted", "memory", "--load", HERE / "numba_measured.py", "--games")
    reference, compiled, by_numba, python, python_on_two, beside_compiled = side_by_side(
        lambda: run(*own, 1000, "--engine", "reference").games_per_second,
        lambda: run(*own, "10m").games_per_second,
        lambda: run(*jitted, "10m").games_per_second,
        lambda: run(*own, "200k", BENCH_COMPILE="0").games_per_second,
        lambda: run(*own, "400k", BENCH_COMPILE="0", cores=2).games_per_second,
        lambda: run("uncompiled", "memory", *OWN, "--games", "300k").games_per_second,
        rounds=3,
    )
    note("The reference engine", f"{statistics.median(reference):,.0f} games/s")
    show("Compiled, over the reference engine", compiled, reference, "-")
    show("numba, over the reference engine", by_numba, reference, "500x")
    show("Python in one seat, over the reference engine", beside_compiled, reference, "45x")
    show("Python in both seats, over the reference engine", python, reference, "45x")
    show("Python on two threads, over one", python_on_two, python, "1.6x")
    again, plain = side_by_side(lambda: run(*jitted, 100).seconds, lambda: run(*own, 100).seconds)
    show("Time of a second run with numba, over compiled", again, plain, "at most 2x")


def studied():
    """Guesses a second, for the strategies and rules that need simulation."""
    plain = "memory --games 4m"
    recall = "memory:capacity=7 memory:forget=0.05 --games 1m"
    rows = [
        ("optimal memory --games 2m", plain, "0.55x"),
        (recall, plain, "0.55x"),
        ("memory:forget=0.1 --games 1m", plain, "0.4x"),
        ("recent memory --games 3m", plain, "0.25x"),
        ("noting memory --games 3m", plain, "0.25x"),
        ("memory:slip=0.2 memory --games 2m", plain, "0.25x"),
        *(
            (f"{base} {table}", base, target)
            for table, target in (
                ("--pairs 36", "0.35x"),
                ("--match rank", "0.5x"),
                ("--no-extra-turn", "0.5x"),
            )
            for base in (plain, recall)
        ),
    ]
    for command, base, target in rows:
        show_guesses_over(command, base, target)


def show_guesses_over(command, base, target):
    ours, theirs = side_by_side(
        lambda: run(*command.split(), *OWN).guesses_per_second,
        lambda: run(*base.split(), *OWN).guesses_per_second,
        rounds=5,
    )
    show(re.sub(r" --games \w+", "", f"{command}, over {base}"), ours, theirs, target)


def lists():
    """The strategy of docs/recall.md that builds lists in every call."""
    page = (HERE.parent.parent / "docs" / "recall.md").read_text("utf-8")
    Path("tracker.py").write_text(re.search(r"# tracker.py.*?(?=```)", page, re.S)[0])
    tracking = "tracker:capacity=7", "memory:capacity=7", "--load", "tracker.py", "--games"
    run(*tracking, 2)
    tracker, plain = side_by_side(
        lambda: run(*tracking, "500k").guesses_per_second,
        lambda: run("memory:capacity=7", "--games", "3m").guesses_per_second,
    )
    show("Guesses a second of tracker v memory, over memory, at capacity 7", tracker, plain, "0.1x")


def seats():
    """Guesses a second and peak memory, for other numbers of players and another grid."""
    plain = "memory --games 8m"
    rows = [
        ("memory --players 1 --games 8m", "0.9x"),
        ("memory --players 3 --games 8m", "-"),
        ("memory --players 4 --games 8m", "0.5x"),
        ("memory --players 6 --games 8m", "-"),
        ("memory --columns 4 --games 8m", "-"),
        ("memory:capacity=7 --players 1 --games 2m", "-"),
        ("memory:capacity=5..8 --players 4 --games 2m", "-"),
    ]
    for command, target in rows:
        show_guesses_over(command, plain, target)
    for players, games in itertools.product((1, 4), ("1m", "50m")):
        command = "memory", "--players", str(players), "--games", games, "--out", "rows.parquet"
        peak = run(*command, cores=2).megabytes
        note(f"Peak memory, {' '.join(command)}", f"{peak:.0f} MB", "400 MB")


def explain():
    """Whole commands on two threads, start-up included."""
    for specs in ("memory", "optimal"), ("random", "unseen-first"):
        command = "explain", specs[0], "--against", specs[1], "--threads", 2
        bench(*command, "--games", 2)
        explained, played = side_by_side(
            lambda command=command: bench(*command).seconds,
            lambda: bench("run", "--games", 100_000, "--threads", 2).seconds,
            rounds=5,
        )
        show(f"Time of explain {' v '.join(specs)}, over run", explained, played, "at most 10x")
    common = "memory", "--against", "optimal", "--seed", 1, "--threads", 2, "--json"
    rows = 250_000 * bench("run", *common, "--games", "250k").figures["statistics"]["mean_guesses"]

    def guesses_a_second(name):
        return rows / bench("explain", *common, "--games", "250k", "--out", name).seconds

    def games_a_second(name):
        return 10_000_000 / bench("run", *common, "--games", "10m", "--out", name).seconds

    for name in "rows.parquet", "rows.csv":
        guesses, games = side_by_side(
            lambda name=name: guesses_a_second(name), lambda name=name: games_a_second(name)
        )
        show(f"Rows a second of explain --out {name}, over run", guesses, games, "0.4x")
    for games in "100k", "2m":
        peak = bench("explain", *common, "--games", games, "--out", "rows.parquet").megabytes
        note(f"Peak memory, explain --games {games} --out", f"{peak:.0f} MB", "400 MB")


def fit():
    """Forty people, with 12 games each on 15 pairs; and four times as many."""
    for size in 40, 160:
        save(flips_of([[person] for person in crowd(size)]), f"{size}.csv")
    bench("fit", "memory", "--games", 1)
    few, many, played = side_by_side(
        lambda: bench("fit", "40.csv").seconds,
        lambda: bench("fit", "160.csv").seconds,
        lambda: bench("run", "--games", 100_000).seconds,
    )
    show("Time of a fit of 40 people, over run", few, played, "at most 20x")
    show("Time of a fit of 160, over that of 40", many, few, "at most 4x")


def replies():
    """How near a learned reply comes to the exact one, and the times of it and of `solve`."""

    def plain_run():
        return bench("run", "--games", 100_000, "--threads", 2).seconds

    plain_run()
    for spec in "memory", "zwick-paterson", "optimal", "memory:capacity=3", "optimal:capacity=7":
        best = bench("best-reply", spec, "--json").figures
        learn = "best-reply", spec, "--learn", "--save", "reply.py", "--threads", 2
        reply = "reply" if best["recall"] == "perfect" else f"reply:{best['recall']}"
        gaps = []

        def learned(spec=spec, learn=learn, reply=reply, best=best, gaps=gaps):
            seconds = bench(*learn, "--seed", len(gaps)).seconds
            seatings = bench("exact", reply, spec, "--load", "reply.py", "--json").figures
            edges = [
                (one["p1_win"] - one["p2_win"]) * (1 if one["p1"] == reply else -1)
                for one in seatings["seatings"]
                if one["p1"] != one["p2"]
            ]
            gaps.append(100 * (best["score"] - 0.5 - sum(edges) / 4))
            return seconds

        show(
            f"Time of a learned reply to {spec}, over run", *side_by_side(learned, plain_run), "30x"
        )
        note("Its exact score below the best, at most", f"{max(gaps):.2f} points", "0.5")
    solved, played = side_by_side(lambda: bench("solve").seconds, plain_run)
    show("Time of solve, over run", solved, played, "-")


STEPS = """
import time, numpy as np
env = {make}
env.reset(seed=1)
actions = np.random.default_rng(1).integers(52, size=200_000).tolist()
started = time.perf_counter()
for action in actions:
    if any(env.step(action)[2:4]):
        env.reset()
print(len(actions) / (time.perf_counter() - started))
"""
VECTOR_STEPS = """
import time, bench, numpy as np
env = bench.vector_env(1024, "memory")
env.reset(seed=1)
actions = np.random.default_rng(1).integers(52, size=(5000, 1024))
started = time.perf_counter()
for some in actions:
    env.step(some)
print(actions.size / (time.perf_counter() - started))
"""


def agents():
    """A trivial program's games beside the reference engine's."""
    subprocess.run(["cc", "-O2", HERE / "agent.c", "-o", "agent"], check=True)
    games = "--games", 3000

    def with_agent(cores):
        return run("c", "memory", "--agent", "c=./agent", *games, cores=cores).games_per_second

    def reference():
        return run("memory", "--self-play", "--engine", "reference", *games).games_per_second

    one, two, plain = side_by_side(lambda: with_agent(1), lambda: with_agent(2), reference)
    show("A C agent, over the reference engine", one, plain, "2x")
    show("Its games a second on two cores, over one", two, one, "-")
    note("Its games a second on one core", f"{statistics.median(one):,.0f}")


def learners():
    """Steps a second with random actions, over popgym's; and a run's share inside a Policy."""

    def timed(code):
        return lambda: float(measure(sys.executable, "-c", code, cores=1).output)

    popgym = "from popgym.envs.concentration import ConcentrationHard"
    *ours, theirs = side_by_side(
        timed(VECTOR_STEPS),
        timed("import bench" + STEPS.format(make="bench.env()")),
        timed("import bench" + STEPS.format(make="bench.env('memory')")),
        timed(popgym + STEPS.format(make="ConcentrationHard()")),
        rounds=5,
    )
    names = "1,024 games against memory", "One game alone", "One game against memory"
    for name, rates, target in zip(names, ours, ("30x", "1x", "1x"), strict=True):
        show(f"{name}, over popgym", rates, theirs, target)
    note("Steps a second of popgym", f"{statistics.median(theirs):,.0f}")
    shares = []
    speeds = []
    for _ in range(3):
        played = run("net", "memory", "--load", HERE / "policy_measured.py", "--games", "100k")
        inside = sum(map(float, Path("inside.txt").read_text().split()))
        Path("inside.txt").unlink()
        shares.append(inside / played.figures["play_seconds"])
        speeds.append(played.games_per_second)
    note("Share of a run inside a small Policy", f"{statistics.median(shares):.0%}", "70%")
    note("Its games a second", f"{statistics.median(speeds):,.0f}")


def searches():
    """The time of `best-reply`, and how near `tune` comes to a known optimum."""
    for spec in "memory", "optimal":
        reply, exact = side_by_side(
            *(lambda c=c, s=spec: bench(c, s).seconds for c in ("best-reply", "exact"))
        )
        show(f"Time of best-reply {spec}, over exact", reply, exact, "at most 10x")
    load = ("--load", HERE.parent / "valley.py")
    near = []
    covered = 0
    seconds = []
    for seed in range(10):
        tuned = bench(
            "tune",
            "valley:a=0..1,b=0..10,c=0..7,d=0..30",
            "--against",
            "memory",
            "--seed",
            seed,
            "--json",
            *load,
        )
        found = tuned.figures
        true = bench(
            "run",
            found["best"],
            "--against",
            "memory",
            "--games",
            "20m",
            "--seed",
            99,
            "--json",
            *load,
        )
        score = next(
            standing["score"]
            for standing in true.figures["standings"]
            if standing["strategy"] != "memory"
        )
        near.append(100 * (BEST_SCORE - score))
        covered += found["score_low"] <= score <= found["score_high"]
        seconds.append(tuned.seconds)
    note(
        "tune: points short of the optimum",
        " ".join(f"{score:.2f}" for score in sorted(near)),
        "9 of 10 within 0.5",
    )
    note("tune: intervals that cover; time", f"{covered} of 10; {statistics.median(seconds):.0f} s")


def tournament():
    """Thirty entries. A compile time is what a cold cache adds to a run of one of them."""
    Path("class").mkdir()
    for number in range(30):
        bench("strategies", "--new", path := Path(f"class/entry{number}.py"))
        path.write_text(path.read_text().replace(">= caution", f">= caution + {number}"))
    cache = {"BENCH_CACHE": tempfile.mkdtemp(dir=".")}
    bench("run", "memory", "--games", 2, **cache)
    alone = [
        bench("run", f"entry{number}", "--load", "class", "--games", 2, cores=1, **cache).seconds
        for number in range(5)
        for _ in ("cold", "warm")
    ]
    compiling = 30 * statistics.median(map(operator.sub, alone[::2], alone[1::2])) / 2
    cache = {"BENCH_CACHE": tempfile.mkdtemp(dir=".")}
    cold, warm = (bench("tournament", "class", "--seed", 1, "--json", **cache) for _ in range(2))
    expected = compiling + cold.figures["play_seconds"]
    note("30 entries: cold, warm", f"{cold.seconds:.1f} s, {warm.seconds:.1f} s")
    note(
        "Cold, over compiling on two cores and play",
        f"{cold.seconds / expected:.2f}x",
        "at most 1.3x",
    )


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
    show("Importing numpy, llvmlite and typer, over a warm run", bare, warm, "0.5x")
    extra = [one - other for one, other in zip(cold, warm, strict=True)]
    show("What a cold cache adds, over a warm run", extra, warm, "-")
    note("Bare, warm, cold", ", ".join(f"{statistics.median(t):.1f} s" for t in (bare, warm, cold)))


def output():
    """Whole commands on two cores."""

    def seconds(*flags):
        shutil.rmtree("study", ignore_errors=True)
        for path in Path().glob("rows.*"):
            path.unlink()
        return run("memory", "--games", "20m", *flags, cores=2).seconds

    kinds = {
        ("--out", "rows.parquet"): "0.65x",
        ("--out", "rows.csv"): "0.4x",
        ("--checkpoint", "study"): "0.6x",
    }
    plain, *saving = side_by_side(
        seconds, *(lambda flags=flags: seconds(*flags) for flags in kinds), rounds=5
    )
    for (flags, target), times in zip(kinds.items(), saving, strict=True):
        show(f"Speed with {' '.join(flags)}, over no output", plain, times, target)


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
    Path("group_by.py").write_text(GROUP_BY)
    for games, name in ("20m", "rows.parquet"), ("5m", "rows.csv"):
        played = run("memory", "optimal", "--games", games, "--out", name, cores=2)
        reads, plain = side_by_side(
            lambda name=name: bench("analyze", name, "--json"),
            lambda name=name: measure(sys.executable, "group_by.py", name).seconds,
            rounds=5,
        )
        assert reads[0].figures["statistics"] == played.figures["statistics"]
        cost = f"{reads[0].seconds:.1f} s, {reads[0].megabytes:.0f} MB"
        what = f"analyze {games} rows of {name} ({cost}), over a group-by"
        show(what, plain, [read.seconds for read in reads], "0.5x")
    sources = sorted(Path(os.__file__).parent.glob("*.py"))
    Path("other.txt").write_bytes((b"".join(map(Path.read_bytes, sources)) * 40)[: 10**8])
    refused, read = side_by_side(
        lambda: measure("sh", "-c", f"! {sys.executable} -m bench analyze other.txt").seconds,
        lambda: measure(sys.executable, "-c", "for _ in open('other.txt'): pass").seconds,
    )
    show("Time to refuse 100 MB of text, over reading its lines", refused, read, "at most 2x")
    many = ("run", "memory:capacity=1..200", "--games", 20, "--threads", 2)
    written, plain = side_by_side(
        lambda: bench(*many, "--out", "rows.parquet"), lambda: bench(*many)
    )
    what = (
        f"Time of 200 specs with --out ({written[0].seconds:.0f} s, {written[0].megabytes:.0f} "
        f"MB), over none"
    )
    show(what, *([run.seconds for run in runs] for runs in (written, plain)), "at most 1.5x")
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
    for package in "bench", "groundwork", "reports", "strategies":  # as an installation does
        compileall.compile_dir(HERE.parent.parent / package, quiet=1)
    parts = {
        part.__name__: part
        for part in (
            yardstick,
            features,
            ways,
            studied,
            seats,
            analysis,
            startup,
            memory,
            lists,
            output,
            explain,
            fit,
            replies,
            agents,
            learners,
            searches,
            tournament,
            scale,
            billion,
            gpu,
        )
    }
    if unknown := set(names) - set(parts):
        sys.exit(f"No part is called {unknown.pop()}. Choose from {', '.join(parts)}.")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        bench("run", *FOUR, "optimal", "--games", 1)  # warms the cache
        note("Measure", "Result", "Target")
        note("---", "---", "---")
        for name in names or list(parts)[:8]:
            parts[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
