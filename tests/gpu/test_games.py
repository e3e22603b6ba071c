"""The kernel of one game plays the games of the other engines."""

import ctypes
import re

import numpy as np
import pytest
from llvmlite import ir

import bench
from bench.engines.gpu import launcher
from bench.engines.gpu.engine import GpuEngine
from bench.engines.job import Job
from bench.engines.kernel import KernelEngine
from bench.game.chance import seating_key, word
from bench.game.state import State
from bench.kernel.engine import Kernel
from bench.kernel.gpu.playing import write_launch
from bench.kernel.jit import native
from bench.kernel.jit.code import I32, I64, POINTER, Code, Memory
from bench.kernel.lanes.layout import Form
from bench.kernel.one_game.game import OneGame
from bench.kernel.one_game.players import Player, StrategyCode
from groundwork.notices import no_notices
from groundwork.rules import Rules
from reports.rows import Block
from reports.stats.tally import Tally
from strategies import Catalog, Strategy, View, count
from tests.helpers import SIX, figures, rules_of, write

FORGETFUL = "memory:capacity=5,forget=0.1,slip=0.2"
CURIOUS = """
from strategies import *

def choose(view, weight, table, notes):
    digest = notes[0] + int(table[view.my_score % 3]) + int(view.coin * weight) + view.guesses
    for cards in view.table, view.unseen, view.singles, view.pairs, view.match, view.face_up:
        digest = (digest * 31 + cards % 1009) % 1000003
    digest += view.last_guess % 1009 + view.my_last_guess % 997 + view.their_score
    digest += view.can_pass + 2 * view.opponent_passed + 3 * view.face_up_was_unseen
    digest += view.columns + view.players + view.by_rank + view.extra_turn + view.scores[-1]
    digest += sum(sorted([view.seen_at[position(card)] for card in each(view.singles)])[:2])
    digest += oldest(view, view.singles) % 1009 + count(neighbours(view, view.last_guess))
    notes[0] = digest % 101
    if view.can_pass and not view.face_up and digest % 5 == 0:
        return PASS
    turn = digest % count(view.table)
    return (digest % 3 and (view.match or view.pairs)) or view.table >> turn << turn

curious = Strategy(
    "curious", choose, choose, params={"weight": 7.5}, notes=1, lookup=lambda pairs: [3, pairs, 9]
)
"""
TABLES = [
    (["curious", FORGETFUL], {"pairs": 6}),
    (["optimal", "memory"], {}),
    (["curious:capacity=3"], {"pairs": 6, "players": 1}),
    (["curious:slip=0.3", "memory:forget=0.2", "random"], {"pairs": 8, "players": 3, "columns": 4}),
    (["curious:capacity=9", FORGETFUL], {"pairs": 40, "match": "rank", "extra_turn": False}),
    (["curious", "memory:capacity=0"], {"pairs": 4, "match": "rank"}),
    (["curious", "memory:forget=1"], {"pairs": 5, "extra_turn": False}),
    (["memory", FORGETFUL, "curious"] * 2, {"pairs": 63, "players": 6}),
    (["curious:forget=0.001", "memory:capacity=70"], {"pairs": 63}),
    (["curious", "memory"], {"pairs": 1}),
    (["curious", "memory"], {"pairs": 31}),
    (["curious", "memory"], {"pairs": 32}),
    (["optimal", "optimal"], {"pairs": 8}),
]


@pytest.mark.parametrize(("specs", "table"), TABLES, ids=str)
@pytest.mark.sampled(every=6)
def test_rows_and_totals_are_those_of_the_other_engines(gpu, monkeypatch, specs, table):
    monkeypatch.setattr(launcher, "MOST_BROKEN", 0)  # the CPU would mend a game that broke off
    catalog = Catalog([write("curious.py", CURIOUS)])
    seated = list(map(catalog.spec, specs))
    job = Job.of(catalog, seated, 1, rules_of(**table))
    matchup = job.matchup(tuple(spec.label for spec in seated))
    games = range(2**40, 2**40 + 1500)
    with GpuEngine(job) as engine, KernelEngine(job) as kernel:
        engine.prepare([matchup])
        results = engine.play(matchup, games).results
        tallied = engine.tally(matchup, games)
        expected = kernel.play(matchup, games).results
        for row in range(3):
            assert results.row(row) == engine.result(matchup, games[row])
    assert all(
        np.array_equal(results.arrays[name], array) for name, array in expected.arrays.items()
    )
    assert tallied.tally == Tally.of(Block(1, *matchup, np.array(games), expected))


@pytest.mark.slow
def test_every_pairing_of_the_built_in_strategies(gpu):
    options = {"games": 9000, "seed": 2, "mirror": True}
    assert figures(bench.run(SIX, engine="gpu", **options)) == figures(bench.run(SIX, **options))


def test_the_curious_strategy_reads_the_whole_view():
    assert set(re.findall(r"view\.(\w+)", CURIOUS)) == set(View._fields)


def players_of(specs, rules):
    kernel = Kernel(specs, 1, rules, no_notices)
    seats = [kernel.seats[spec.label] for spec in specs]
    return [Player.of(seat, StrategyCode.of(seat, rules, no_notices)) for seat in seats]


def test_ptx_rounds_each_operation_by_itself():
    def choose(view):
        return view.table >> int((view.coin * 0.3 + 0.1) * count(view.table) / 7.3) or view.table

    rules = Rules(3)
    players = players_of([Catalog().spec(Strategy("real", choose, choose))] * 2, rules)
    ptx = native.ptx((rules, players), lambda gpu: write_launch(rules, players, gpu), no_notices)
    operations = set(re.findall(r"\b(?:add|sub|mul|div|fma|mad|rcp)[.\w]*\.f64", ptx))
    assert operations == {"add.rn.f64", "mul.rn.f64", "div.rn.f64"}  # without .rn, ptxas fuses


def test_a_caller_turns_a_card_at_a_time():
    rules = Rules(4)
    specs = [Catalog().spec("memory:capacity=3"), Catalog().spec("memory")]
    players = players_of(specs, rules)

    def write_steps(_):
        module = ir.Module()
        for name in "start", "first", "second":
            code = Code(module, name, [POINTER, I64, POINTER], I64)
            room, number, settings = code.arguments
            offsets = iter(range(0, 2**16, 2**12))

            def allocate(dtype, code=code, room=room, offsets=offsets):
                return Memory(code.offset(room, next(offsets)), dtype)

            game = OneGame(rules, players, allocate, allocate(("u1", (8,))))
            if name == "start":
                seat = Memory(settings, game.form.seat)
                game.set_up([seat, seat], allocate("u1"))
                game.start(number, allocate(("u1", (8,))), fuel=0)
            else:
                game.turn(int(name == "second"), number.to(I32))
            known = game.state.seats[0].memory[0][0][0].get()
            code.builder.ret(game.is_over().choose(-1, known).value)
        return native.Unit(module, ("start", "first", "second"))

    loaded = native.load("a card at a time", write_steps, no_notices)
    step = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_uint64, ctypes.c_void_p)
    start, *turns = map(step, loaded.addresses)
    room = np.zeros(2**13, np.int64)
    settings = np.zeros(1, Form.of(rules, lanes=1).seat)
    settings["capacity"] = 3
    state = State(1, rules, specs, 5)
    key = word(seating_key(1, rules, state.identity.seating), 5)
    known = start(room.ctypes.data, key, settings.ctypes.data)
    generator = np.random.default_rng(1)
    while state.face_down:
        assert known == sum(1 << position for position in state.recalls[0].positions)
        position = int(generator.choice(sorted(state.face_down)))
        known = turns[state.card](room.ctypes.data, position, None)
        state.turn(position)
    assert known == -1
