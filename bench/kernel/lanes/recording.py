"""The pass that records each guess. `game.recording` is the readable form.

It is compiled apart from the others and called by address, so only a run that records pays for it.
"""

import numpy as np
from llvmlite import ir

from bench.kernel.jit.code import I8, I32, I64, POINTER, Code, Memory, Variable, Word
from bench.kernel.jit.native import Unit
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.lanes import Lanes
from bench.kernel.lanes.layout import LANES, Form
from bench.kernel.lanes.views import LaneView
from reports.guesses import NEVER, RECORD, Facts


def write_recorder(form: Form, processor: Processor) -> Unit:
    module = ir.Module()
    code = Code(module, "record_guesses", [POINTER, I64])
    _, playing = code.arguments
    record_guesses(Lanes(code, form, processor), playing)
    code.builder.ret_void()
    return Unit(module, ("record_guesses",))


def record_guesses(lanes: Lanes, playing: Word) -> None:
    """Adds a record to the log for each lane that plays. It runs before the guess is scored."""
    code = lanes.code
    state = lanes.state
    log = state.log.follow((lanes.form.log, (1,)))[0]
    _keep_layouts(lanes, log)
    records = log.records.follow((RECORD, (1,)))
    written = Variable(log.written.get())
    for lane in code.each_bit(playing):
        guess = state.now.get().to(I32) - state.started[lane].get()
        with code.when(guess < state.guess_limit.get().to(I32), likely=True):
            _write_record(lanes, lane, log.shown_at[lane], records[written.get()])
            written.set(written.get() + 1)
    log.written.set(written.get())


def _keep_layouts(lanes: Lanes, log: Memory) -> None:
    """Copies each new set of decks. No more than one is dealt between two guesses."""
    state = lanes.state
    kept = log.decks_kept.get()
    with lanes.code.when(state.dealt.get() > kept, likely=False):
        layouts = log.layouts.follow(np.dtype(("u1", (1, lanes.form.places, LANES))))
        for place in lanes.code.loop(0, lanes.form.places):
            layouts[kept / LANES][place].set(state.cards[place].get(LANES))
        log.decks_kept.set(kept + LANES)


def _has(cards: Word, position: Word) -> Word:
    return (cards >> position.to(cards.type) & 1).ne(0)


def _write_record(lanes: Lanes, lane: Word, shown_at: Memory, record: Memory) -> None:
    """`shown_at` has, by position, the value of `now` just after the card was last shown."""
    state = lanes.state
    view = LaneView(lanes.form, state, lane, card=0)
    first, *mates = (state.turned[0][row][lane].get() & lanes.form.nowhere for row in lanes.rows)
    second = state.turned[1][0][lane].get()
    table = view.table()
    matched = second.like(0).ne(0)
    last_shown = lanes.code.constant(0, I32)
    for mate in mates:
        matched = matched | second.eq(mate)
        last_shown = _has(table, mate).choose(shown_at[mate].get(), 0).apply("umax", last_shown)
    was_shown = last_shown > state.started[lane].get()  # and not in the lane's game before
    facts = {
        "matched": matched,
        "passed": state.passing[lane].get().ne(0),
        "knew_a_pair": view.pairs().ne(0),
        "knew_first": _has(view.remembered(), first),
        "knew_second": _has(view.remembered(), second),
        "knew_match_of_first": _has(view.hinted(), first),
        "knew_match_of_second": _has(view.hinted(), second),
        "match_was_shown": was_shown,
    }
    facts_code = second.like(0)
    for bit, name in enumerate(Facts._fields):
        facts_code = facts_code | facts[name].to(I8) << bit
    after = state.now.get().to(I32) + 1
    fields = {
        "row": state.row[lane].get(),
        "partner_lag": was_shown.choose(after - last_shown, NEVER),
        "seat": state.mover[lane].get(),
        "first": first,
        "second": second,
        "facts": facts_code,
        "pairs_left": table.count() >> 1,
        "singles": view.singles().count(),
        "lead": view.my_score() - view.their_score(),
        "die": view.die(),
    }
    for name, value in fields.items():
        getattr(record, name).set(value)
    shown_at[first].set(after)
    shown_at[second].set(after)
