import math
import os
import re
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from llvmlite import ir

import bench
from bench.engines.engine import BatchSizes
from bench.engines.kernel import KernelEngine
from bench.game import chance
from bench.game.table import CardTable
from bench.kernel.engine import Kernel
from bench.kernel.jit import native
from bench.kernel.jit.code import I64, Code
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.layout import Form
from bench.kernel.lanes.passes import write_kernel
from bench.kernel.python.choosers import write_choosers
from bench.kernel.python.source import Source
from groundwork.rules import Rules
from strategies import PASS, Catalog, Strategy, count, lowest
from tests.helpers import DATA, FOUR, IDENTITY, SIX, exact_values, finish, rows_of, start, write

FORGETFUL = ["memory:capacity=3", "optimal:forget=0.1", "zwick-paterson:capacity=6,forget=0.03"]


@pytest.mark.parametrize(("pairs", "games"), [(1, 70), (2, 70), (3, 70), (26, 4), (31, 3)])
def test_engines_agree_on_all_sixteen_seatings(pairs, games):
    result = bench.verify(FOUR, pairs=pairs, games=games, seed=pairs)
    assert result.seatings == 16
    assert result.games == 16 * games


@pytest.mark.parametrize(("pairs", "games"), [(5, 70), (31, 2)])
def test_engines_agree_on_passes_and_limited_recall(pairs, games):
    specs = [*FORGETFUL, "optimal", "memory:capacity=99,forget=0.000001"]
    assert bench.verify(specs, pairs=pairs, games=games, seed=2).seatings == 25


def stir(view):
    """Any wrong field of the View changes the choice."""
    sets = (view.table, view.unseen, view.singles, view.pairs, view.match, view.face_up)
    mixed = int(view.coin * 2**40) + view.my_score + 31 * view.their_score + view.columns
    for cards in (*sets, view.last_guess, view.my_last_guess):
        mixed = (mixed * 33 + cards % 1_000_003) % 1_000_003
    return mixed + view.can_pass + 2 * view.opponent_passed + 4 * view.face_up_was_unseen


def stirred_first(view):
    if view.can_pass and stir(view) % 7 == 0:
        return PASS
    return view.pairs or (lowest(view.table) if stir(view) % 3 == 0 else view.table)


def stirred_second(view):
    return view.match or (~0 if stir(view) % 2 == count(view.table) // 2 % 2 else view.unseen)


def test_engines_agree_on_every_field_of_the_view():
    stirred = Strategy("stirred", stirred_first, stirred_second)
    specs = [stirred, "stirred:capacity=5,forget=0.1"]
    assert bench.verify(specs, games=70, pairs=7, seed=3).games == 280
    assert bench.verify(specs, games=2, pairs=31, seed=3).games == 8


def test_engines_agree_where_the_shuffle_rejects_a_word():
    """That happens about once in 200,000 deals of 31 pairs, so such a deal is searched for."""
    key = chance.seating_key(1, Rules(31), ("memory", "memory"))
    outcomes = math.prod(range(49, 57))

    def words(keys, index):
        z = keys + index * np.uint64(chance.GAMMA)
        for shift, multiplier in zip((30, 27), chance.MULTIPLIERS, strict=True):
            z = (z ^ z >> shift) * np.uint64(multiplier)
        return z ^ z >> 31

    game_keys = words(np.uint64(key), np.arange(3_000_000, dtype=np.uint64))
    seventh = words(game_keys, np.array([chance.Stream.DEAL * 2**32 + 6], np.uint64))
    number = int(np.flatnonzero(seventh * np.uint64(outcomes) < 2**64 % outcomes)[0])
    assert_same_game(number, pairs=31)


def test_game_numbers_may_pass_32_bits():
    assert_same_game(10**13 - 1, pairs=26)


def assert_same_game(number, pairs):
    from bench.game.reference import Game

    memory = Catalog().spec("memory")
    _, guesses = Kernel([memory], 1, Rules(pairs), print).record(
        ("memory", "memory"), range(number, number + 1)
    )
    expected = [
        (guess.first, guess.second)
        for guess in Game(1, Rules(pairs), [memory, memory], number).play()
    ]
    assert guesses.records[["first", "second"]].tolist() == expected


def test_the_portable_path_plays_the_same_games():
    specs = ["optimal", "memory:capacity=4,forget=0.1"]
    bench.run(specs, games=2000, seed=1, mirror=True, out="tuned.csv")
    command = ("run", *specs, "--mirror", "--games", 2000, "--seed", 1, "--out", "portable.csv")
    ran = finish(start(*command, env={"BENCH_PORTABLE": "1"}))
    assert ran.status == 0
    assert "Compiling" in ran.err
    assert Path("portable.csv").read_text() == Path("tuned.csv").read_text()


def test_the_form_for_wide_vectors_plays_the_same_games_on_any_processor():
    specs = ["random", "optimal:capacity=9"]
    options = ("--mirror", "--pairs", 31, "--games", 500, "--seed", 1, "--out", "wide.csv")
    prelude = "from bench.kernel.jit.processor import Processor; Processor.wide_vectors = True"
    ran = finish(start("run", *specs, *options, prelude=prelude, env={"BENCH_CACHE": "wide"}))
    assert ran.status == 0, ran.err
    bench.run(specs, mirror=True, pairs=31, games=500, seed=1, out="usual.csv")
    assert Path("wide.csv").read_text() == Path("usual.csv").read_text()


def test_a_broken_rule_fails_verify_and_run(cli, monkeypatch):
    turn = CardTable.turn

    def match_ends_the_turn(table, position, passing=False):
        if guess := turn(table, position, passing=passing):
            table.seat = 1 - guess.seat
        return guess

    monkeypatch.setattr(CardTable, "turn", match_ends_the_turn)
    ran = cli("verify", "memory", "random", "--seed", 1)
    assert ran.status == 1
    assert "differ in game 0 of memory v memory, in its result" in ran.err
    ran = cli("run", "memory", "--games", 10, "--out", "rows.csv")
    assert ran.status == 1
    assert ran.out == ""
    assert os.listdir() == []
    assert "cannot be trusted" in ran.err


def test_verify_shows_the_first_move_that_differs(cli, monkeypatch):
    pick = chance.Chance.pick
    monkeypatch.setattr(chance.Chance, "pick", lambda c, g, *rest: pick(c, g + (g >= 4), *rest))
    ran = cli("verify", "random", "--seed", 1)
    assert ran.status == 1
    assert "at guess 5:\n  kernel:    turns " in ran.err


@pytest.mark.parametrize("pairs", [3, 8, 26])
def test_simulation_agrees_with_the_exact_values(pairs):
    rows = rows_of(*SIX[:5], pairs=pairs, games=20_000, mirror=True)
    seatings = rows.partition_by("p1", "p2", as_dict=True)
    assert len(seatings) == 25
    for seating, games in seatings.items():
        assert_within_sampling_error(games, exact_values()[pairs, *seating])


def test_simulation_agrees_with_the_solver_for_all_six():
    solved = bench.exact(SIX, pairs=9).values
    rows = rows_of(*SIX, pairs=9, games=40_000, mirror=True)
    for seating, games in rows.partition_by("p1", "p2", as_dict=True).items():
        assert_within_sampling_error(games, solved.pop(seating)._asdict())
    assert not solved


def assert_within_sampling_error(games, exact):
    shares = {"p1_win": games["winner"] == 1, "tie": games["winner"] == 0}
    shares |= {"stalemate": games["stalemate"]} if "stalemate" in exact else {}
    for key, happened in shares.items():
        error = math.sqrt(exact[key] * (1 - exact[key]) / len(games))
        assert abs(happened.mean() - exact[key]) <= 4.5 * error + 1 / len(games), key
    for key in "p1_matches", "guesses":
        assert abs(games[key].mean() - exact[key]) <= 4.5 * games[key].std() / len(games) ** 0.5


@pytest.mark.parametrize(
    ("spec", "twin"),
    [
        ("memory:capacity=0", "random"),
        ("memory:forget=1", "random"),
        ("optimal:capacity=0", "random"),
        ("memory:capacity=52", "memory"),
        ("zwick-paterson:capacity=52", "zwick-paterson"),
        ("memory:forget=0", "memory"),
    ],
)
def test_extremes_of_recall(spec, twin):
    games = rows_of(spec, "random-then-memory", games=20_000, fixed_seats=True)
    assert_within_sampling_error(games, exact_values()[26, twin, "random-then-memory"])


def test_capacity_agrees_with_a_separate_simulation():
    """That gave 5.487 +- 0.016 matches and 76.26 +- 0.08 guesses, as one standard error."""
    games = rows_of("memory:capacity=3", "memory:capacity=7", games=100_000, fixed_seats=True)
    assert games["p1_matches"].mean() == pytest.approx(5.487, abs=0.06)
    assert games["guesses"].mean() == pytest.approx(76.26, abs=0.3)


def test_rows_do_not_depend_on_threads_order_company_or_batches(monkeypatch):
    options = {"games": 9001, "pairs": 6}
    rows = rows_of("memory", "random", threads=1, **options)
    assert rows.group_by("p1").len().sort("p1").rows() == [("memory", 4501), ("random", 4500)]
    assert rows_of("random", "memory", threads=5, **options).equals(rows)
    among_others = rows_of("optimal", "random", "memory", **options)
    assert among_others.filter(pl.col("p1") != "optimal", pl.col("p2") != "optimal").equals(rows)
    monkeypatch.setattr(KernelEngine, "batch_sizes", BatchSizes(97, 97))
    assert rows_of("memory", "random", **options).sort(IDENTITY).equals(rows.sort(IDENTITY))


@pytest.mark.parametrize("engine", ["kernel", "reference"])
def test_golden_rows(engine):
    golden = pl.read_csv(DATA / "golden-rows.csv")
    for (seed, pairs, p1, p2), expected in golden.partition_by(IDENTITY[:4], as_dict=True).items():
        options = {"seed": seed, "pairs": pairs, "engine": engine, "fixed_seats": True}
        assert rows_of(*dict.fromkeys([p1, p2]), games=len(expected), **options).equals(expected)


def test_a_warm_run_needs_no_numba_and_a_damaged_cache_heals(monkeypatch):
    bench.run("memory", games=1)
    report = "import atexit, sys; atexit.register(lambda: print('numba' in sys.modules))"
    ran = finish(start("run", "memory", "--games", 10, prelude=report))
    assert ran.status == 0
    assert ran.err == ""
    assert ran.out.split()[-1] == "False"

    Code(module := ir.Module(), "answer", [], I64).builder.ret(I64(42))
    unit = native.Unit(module, ("answer",))
    builds = []
    notices = []

    def load(folder):
        monkeypatch.setenv("BENCH_CACHE", folder)
        monkeypatch.setattr(native, "_loaded", {})
        return native.load("key", lambda _: builds.append(1) or unit, notices.append)

    assert load("cache") != load("cache")
    assert len(builds) == 1
    [file] = Path("cache").iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    load("cache")
    assert len(builds) == 2
    assert notices == []
    assert load(f"{file}/not-a-folder")
    assert "Set BENCH_CACHE" in notices[0]


@pytest.mark.parametrize(
    ("triple", "name", "start"),
    [
        ("arm64-apple-darwin", "apple-m1", b"\xcf\xfa\xed\xfe"),
        ("x86_64-pc-windows-msvc-elf", "haswell", b"\x7fELF"),
    ],
)
@pytest.mark.slow
def test_code_is_emitted_for_other_systems(triple, name, start):
    """On Windows, LLVM's loader takes ELF."""
    if sys.platform == "win32" and "apple" in triple:
        pytest.skip("llvmlite emits only ELF here")
    processor = Processor(triple, name)
    form = Form(1, 1, 2, 13)
    spec = Catalog().spec("optimal")
    choosers = write_choosers(Source.of(spec.strategy, spec.arguments(4)), form, processor, False)
    divides = Strategy("divides", *[lambda view: view.table * view.pairs // 7 % 1009] * 2)
    wide = write_choosers(Source.of(divides, ()), Form(2, 1, 2, 13), processor, False)
    for unit in write_kernel(form, processor), choosers, wide:
        code = native.assemble(unit, processor)
        assert code.startswith(start)
        assert unit.entries[0].encode() in code
        assert not re.search(rb"chkstk|__[a-z]+ti[34]", code)  # helpers that a JIT would not find


def test_the_forms_for_arm_play_the_same_games_here(monkeypatch):
    class AsOnArm(Processor):
        is_x86 = False
        wide_vectors = False

        def machine(self):
            return Processor(*self).machine()

    specs = "optimal", "memory:forget=0.1,slip=0.1"
    expected = rows_of(*specs, games=300)
    host = native.target()
    monkeypatch.setattr(native, "target", lambda: AsOnArm(*host))
    assert rows_of(*specs, games=300).equals(expected)


def test_old_machine_code_is_pruned_and_nothing_else(monkeypatch):
    monkeypatch.setenv("BENCH_CACHE", ".")
    old, recent, other = (
        write(name, "") for name in (f"{'a' * 32}.bin", f"{'b' * 32}.bin", "mine.bin")
    )
    for name in old, other:
        os.utime(name, (0, 0))
    Code(module := ir.Module(), "answer", [], I64).builder.ret(I64(1))
    native.load("another key", lambda _: native.Unit(module, ("answer",)), print)
    assert not Path(old).exists()
    assert Path(recent).exists()
    assert Path(other).exists()
