"""The game loop. A guess is a few short passes, each without branches over all the lanes.

These functions write the kernel's code, so a Python `for` or `if` acts as it is written, and
`code.loop` or `code.when` as it runs.
"""

import functools
import operator

from llvmlite import ir

from bench.game.chance import GAMMA
from bench.kernel.jit.code import I1, I8, I32, I64, POINTER, VOID, Code, Memory, Variable, Word
from bench.kernel.jit.native import Unit
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.dealing import deal_ahead
from bench.kernel.lanes.lanes import Lanes, as_condition, in_force, mix
from bench.kernel.lanes.layout import EPOCH, LANES, Form, Upkeep
from bench.kernel.lanes.memory import begin_epoch, note_times, remember
from bench.kernel.lanes.pick import draw_picks, pick
from bench.kernel.lanes.rows import is_broken, row_of, store_row
from bench.kernel.lanes.slips import slip
from groundwork.rules import NO_EXTRA_TURN


def write_kernel(form: Form, processor: Processor) -> Unit:
    module = ir.Module()
    for function in deal_ahead, play_batch:
        code = Code(module, function.__name__, [POINTER])
        code.function.attributes.add("noinline")
        function(Lanes(code, form, processor))
        code.builder.ret_void()
    return Unit(module, ("play_batch",))


def play_batch(lanes: Lanes) -> None:
    """Plays the batch, putting the next game into a lane as soon as it is free.

    Too many broken games stop the dealing. Those under way still finish.
    """
    code = lanes.code
    state = lanes.state
    playing = Variable(code.constant(0))
    free = Variable(state.lanes.get())
    wanted = Variable(state.games.get())

    def refill() -> Word:
        for lane in code.each_bit(free.get()):
            with (
                code.when(playing.get() >> lane & 1, likely=True),
                code.when(write_row(lanes, lane), likely=False),
            ):
                state.tolerated.set(state.tolerated.get() - 1)
                wanted.set((state.tolerated.get() < 0).choose(0, wanted.get()))
            more = state.dealt.get() < wanted.get()
            playing.set(playing.get() & ~(1 << lane) | more.to(I64) << lane)
            with code.when(more, likely=True):
                start_game(lanes, lane)
        return playing.get().ne(0) & state.stop.follow("u1").get().eq(0)

    with code.repeat(refill):
        free.set(play_guess(lanes, playing.get()))
        state.now.set(state.now.get() + 1)
        state.tick.set(state.tick.get() + GAMMA)
        with code.when((state.now.get() & EPOCH - 1).eq(0), likely=False):
            begin_epoch(lanes)
            deadline = (state.now.get() - state.guess_limit.get()).to(I32)
            free.set(free.get() | (state.started.get(LANES) < deadline).as_mask())
        free.set(free.get() & playing.get())


def play_guess(lanes: Lanes, playing: Word) -> Word:
    """One guess in every lane. Returns the lanes whose games have ended."""
    code = lanes.code
    state = lanes.state
    draw_picks(lanes)
    for card in 0, 1:
        asked = playing & ~lanes.mask(state.passing) if card else playing
        ask(lanes, card, asked)
        if card:
            with code.when(lanes.mask(state.passing)):
                offer_singles(lanes)
        pick(lanes, card)
        with code.when(state.slipping.get()):
            slip(lanes, card, playing)
    with code.when(state.recorder.get(), likely=False):
        code.call_address(state.recorder, state.pointer, playing)
    with code.when(lanes.keeps(Upkeep.LAST_GUESSES)):
        note_guesses(lanes)
    with code.when(lanes.keeps(Upkeep.SEEN_AT)):
        note_times(lanes)
    ended = keep_score(lanes)
    remember(lanes)
    return ended


def ask(lanes: Lanes, card: int, asked: Word) -> None:
    """Each strategy writes `offers` in the lanes where it is to move.

    The first seat may write to every lane, which is quicker, as the others write after it.
    """
    code = lanes.code
    state = lanes.state
    first_seat, *later_seats = lanes.seats
    movers = state.mover.get(LANES)
    unshared = state.shared[card].get().ne(0).choose(0, asked)
    later_lanes = [unshared & movers.eq(seat).as_mask() for seat in range(1, lanes.form.seats)]
    first_lanes = functools.reduce(operator.xor, later_lanes, asked)

    def call(seat: Memory, own_lanes: Word, may_write_anywhere: bool) -> None:
        anywhere = code.constant(may_write_anywhere)
        code.call_address(seat.choose[card], state.pointer, seat.pointer, own_lanes, anywhere)

    call(first_seat, first_lanes, may_write_anywhere=True)
    for seat, own_lanes in zip(later_seats, later_lanes, strict=True):
        with code.when(own_lanes):
            call(seat, own_lanes, may_write_anywhere=False)


def offer_singles(lanes: Lanes) -> None:
    """Writes `offers` for the second card of a pass: any other single."""
    state = lanes.state
    width = lanes.words
    for lane in lanes.by_words():
        passing = lanes.condition(state.passing, lane)
        for word in range(lanes.form.words):
            known, *mates = (state.memory[row][word][lane].get(width) for row in lanes.rows)
            others = functools.reduce(
                operator.or_, mates, lanes.as_sets(state.turned[0][0], lane, word)
            )
            offers = state.offers[word][lane]
            offers.set(passing.choose(known & ~others, offers.get(width)))


def note_guesses(lanes: Lanes) -> None:
    """Writes `last`: the game's, and the mover's."""
    state = lanes.state
    width = lanes.bytes
    for lane in lanes.by_bytes():
        mover = state.mover[lane].get(width)
        for card in 0, 1:
            place = state.turned[card][0][lane].get(width)
            state.last[card][lane].set(place)
            for number, seat in enumerate(lanes.seats):
                last = seat.last[card][lane]
                last.set(mover.eq(number).choose(place, last.get(width)))


def keep_score(lanes: Lanes) -> Word:
    """Writes `matched`, the scores, the streaks and whose turn it is. Returns the ended lanes."""
    state = lanes.state
    width = lanes.bytes
    seats = lanes.form.seats
    ended = lanes.code.constant(0)
    extra_turn = as_condition(~in_force(state, NO_EXTRA_TURN))
    for lane in lanes.by_bytes():
        first, *mates = (state.turned[0][row][lane].get(width) for row in lanes.rows)
        second = state.turned[1][0][lane].get(width)
        mover = state.mover[lane].get(width)
        matched = as_condition(functools.reduce(operator.or_, map(second.eq, mates)))
        state.matched[lane].set(matched)

        streak = (state.streak[lane].get(width) + 1) & matched
        state.streak[lane].set(streak & extra_turn)
        pairs_taken = first.like(0)
        for number, seat in enumerate(lanes.seats):
            moves = as_condition(mover.eq(number))
            score = seat.score[lane].get(width) - (matched & moves)  # a true condition is -1
            seat.score[lane].set(score)
            seat.longest[lane].set(seat.longest[lane].get(width).apply("umax", streak & moves))
            pairs_taken = pairs_taken + score

        turn_passes = ~(matched & extra_turn)
        next_mover = mover - turn_passes  # a true condition is -1
        state.mover[lane].set(next_mover.eq(seats).choose(0, next_mover))

        passes = (state.passes[lane].get(width) + 1) & state.passing[lane].get(width)
        state.passes[lane].set(passes)
        broken = first.apply("umax", second).eq(lanes.form.nowhere)
        over = pairs_taken.eq(state.pairs.get().to(I8)) | passes.eq(seats) | broken
        ended = ended | over.as_mask() << lane
    return ended


def write_row(lanes: Lanes, lane: Word) -> Word:
    """Writes an ended game's results, and returns whether it was broken off."""
    state = lanes.state
    broken = is_broken(lanes.form, state, lane)
    row = row_of(lanes.form, state, lane)
    store_row(row, state.results, state.games.get(), state.row[lane].get().to(I64))
    return broken


def start_game(lanes: Lanes, lane: Word) -> None:
    """Puts the next deck into a lane, and resets all else that the lane holds."""
    code = lanes.code
    state = lanes.state
    form = lanes.form
    row = state.dealt.get()
    deck = row & LANES - 1
    with code.when(deck.eq(0), likely=False):
        code.call("deal_ahead", VOID, state.pointer)
    state.dealt.set(row + 1)
    with code.when(state.on_start.get(), likely=False):
        code.call_address(state.on_start, row)
    state.deal[lane].set(state.next_deals[deck].get(form.places))
    state.clock[lane].set(state.next_keys[deck].get() - state.tick.get())
    state.next_word[lane].set(mix(state.next_keys[deck].get()))
    state.row[lane].set(row)
    state.started[lane].set(state.now.get())
    state.mover[lane].set(0)
    state.passes[lane].set(0)
    state.streak[lane].set(0)
    for seat in lanes.seats:
        seat.score[lane].set(0)
        seat.longest[lane].set(0)

    def clear(owner: Memory) -> None:
        for word in range(form.words):
            for memory_row in lanes.rows:
                owner.memory[memory_row][word][lane].set(0)

    clear(state)
    for word in range(form.words):
        state.table[word][lane].set(state.full_table[word].get())
    with code.when(lanes.keeps(Upkeep.LAST_GUESSES)):
        for owner in state, *lanes.seats:
            for card in 0, 1:
                owner.last[card][lane].set(form.nowhere)
    for seat in lanes.seats:
        with code.when(state.private.get()):
            clear(seat)
            for slot in code.loop(0, seat.capacity.get()):
                seat.queue[slot][0][lane].set(form.nowhere)
        with code.when(size := seat.note_bytes.get()):
            notes = seat.notes.follow("u1")[lane * size].pointer
            nothing = code.constant(0, I8)
            code.call("llvm.memset.p0.i64", VOID, notes, nothing, size, code.constant(0, I1))
