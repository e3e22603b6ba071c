"""The function that is launched: each thread plays its share of the rows, one after another."""

from collections.abc import Sequence

from llvmlite import ir

from bench.game.chance import GAMMA
from bench.kernel.gpu.blocks import Blocks, ThreadBytes
from bench.kernel.gpu.launches import (
    ENTRY,
    GAME_FUEL,
    LIST_BYTES,
    MOST_BROKEN,
    THREADS,
    Launch,
    totals_type,
)
from bench.kernel.gpu.tallying import ThreadTally, block_counts
from bench.kernel.jit.code import I64, POINTER, Code, Memory, Word
from bench.kernel.jit.native import Unit
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.lanes import mix
from bench.kernel.lanes.rows import is_broken, row_of, store_row
from bench.kernel.one_game.game import OneGame, choosers_by_prefix
from bench.kernel.one_game.players import Player
from groundwork.rules import Rules

_ADDRESSES = "results", "seats", "totals"


def write_launch(rules: Rules, players: Sequence[Player], processor: Processor) -> Unit:
    module = ir.Module()
    types = [POINTER if name in _ADDRESSES else I64 for name in Launch._fields]
    code = Code(module, ENTRY, types)
    given = dict(zip(Launch._fields, code.arguments, strict=True))
    blocks = Blocks(code, given["blocks"], processor.is_gpu)
    totals = Memory(given["totals"], totals_type(rules))
    counts = block_counts(blocks, totals)
    for block in blocks.each_block():
        for thread in blocks.each_thread():
            for count in counts.values():
                count.clear(thread)
        for thread in blocks.each_thread():
            tally = ThreadTally(rules, totals, counts)
            workspace = ThreadBytes(blocks, thread, rules.cards)
            mates = ThreadBytes(blocks, thread, rules.cards)
            game = OneGame(rules, players, code.on_the_stack, mates)
            seats = Memory(given["seats"], (game.form.seat, (rules.players,)))
            scratch = code.on_the_stack(("u1", (LIST_BYTES,)))
            game.set_up([seats[number] for number in range(rules.players)], scratch)
            first = given["start"] + block * THREADS + thread
            for index in code.loop(first, given["stop"], given["blocks"] * THREADS):
                key = mix(given["key"] + (given["first_game"] + index) * GAMMA)
                game.start(key, workspace, GAME_FUEL)
                game.play_to_the_end()
                _count(game, index, tally, totals)
                _keep_row(game, index, given)
            tally.hand_in()
        for thread in blocks.each_thread():
            for count in counts.values():
                count.hand_in(thread)
    code.builder.ret_void()
    return Unit(module, (ENTRY,), vectorise=True, inlined=choosers_by_prefix(players))


def _count(game: OneGame, index: Word, tally: ThreadTally, totals: Memory) -> None:
    code = index.code
    with code.either(is_broken(game.form, game.state, 0)) as (broken, finished):
        with broken:
            earlier = totals.broken[0].update("add", 1)
            with code.when(earlier < MOST_BROKEN):
                totals.broken_rows[earlier].set(index)
        with finished:
            tally.add(row_of(game.form, game.state, 0), index)


def _keep_row(game: OneGame, index: Word, given: dict[str, Word]) -> None:
    with index.code.when(index >= given["first_kept"]):
        row = row_of(game.form, game.state, 0)
        store_row(row, Memory(given["results"], "i8"), given["height"], index - given["first_kept"])
