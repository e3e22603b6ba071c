"""The passes that keep what players remember. `game.recall` is the readable form.

A memory is a few sets: the known cards, and then their mates. A card that matches a remembered
one is so in two of them. Where cards come in twos, the mates may keep cards that have been taken.
"""

from bench.kernel.jit.code import I8, I32, I64, Memory, Variable, Word
from bench.kernel.lanes.lanes import Lanes, of_the_mover
from bench.kernel.lanes.layout import EPOCH, GUIDE_BITS, LANES, LATER, POSITION_BITS, Upkeep


def remember(lanes: Lanes) -> None:
    """Takes matches off `table`, and leaves in `memory` what the next mover knows."""
    code = lanes.code
    state = lanes.state
    with code.either(state.private.get()) as (privately, in_common):
        with privately:
            _see_cards(lanes, len(lanes.rows), in_common=False)
            for number in code.loop(0, lanes.form.seats):
                _update_own_memory(lanes, state.seats[number])
            _show_movers_memory(lanes)
        with in_common, code.either(lanes.keeps(Upkeep.HINTED)) as (with_mates, without):
            with with_mates:
                _see_cards(lanes, len(lanes.rows), in_common=True)
            with without, code.either(lanes.keeps(Upkeep.KNOWN)) as (with_cards, with_nothing):
                with with_cards:
                    _see_cards(lanes, 1, in_common=True)
                with with_nothing:
                    _see_cards(lanes, 0, in_common=True)


def _learn(lanes: Lanes, row: int, before: Word, shown: Word, matched: Word) -> Word:
    if row and lanes.form.mates == 1:
        return before | shown
    return (before | shown) & ~matched.choose(shown, 0)


def _see_cards(lanes: Lanes, rows: int, in_common: bool) -> None:
    """Writes `table`; and `memory` where all players know the same, or else `shown`."""
    state = lanes.state
    width = lanes.words
    for lane in lanes.by_words():
        matched = lanes.condition(state.matched, lane)
        for word in range(lanes.form.words):
            for row in range(max(rows, 1)):
                first = lanes.as_sets(state.turned[0][row], lane, word)
                second = lanes.as_sets(state.turned[1][row], lane, word)
                shown = first | second
                if row == 0:
                    table = state.table[word][lane]
                    table.set(table.get(width) & ~matched.choose(shown, 0))
                if not in_common:
                    state.shown[row][word][lane].set(shown)
                elif rows:
                    memory = state.memory[row][word][lane]
                    memory.set(_learn(lanes, row, memory.get(width), shown, matched))


def _update_own_memory(lanes: Lanes, seat: Memory) -> None:
    code = lanes.code
    forgets = seat.lifetime_bounds.get()
    with code.when(forgets):
        _forget(lanes, seat)
    with code.either(seat.capacity.get() >= 0) as (limited, unlimited):
        with limited:
            with code.when(forgets):
                _free_forgotten_slots(lanes, seat)
            _keep_newest(lanes, seat)
            _learn_alone(lanes, seat, pushes_out=True)
        with unlimited:
            _learn_alone(lanes, seat, pushes_out=False)


def _learn_alone(lanes: Lanes, seat: Memory, pushes_out: bool) -> None:
    state = lanes.state
    width = lanes.words
    for lane in lanes.by_words():
        matched = lanes.condition(state.matched, lane)
        for word in range(lanes.form.words):
            for row in lanes.rows:
                memory = seat.memory[row][word][lane]
                shown = state.shown[row][word][lane]
                kept = _learn(lanes, row, memory.get(width), shown.get(width), matched)
                kept = kept & ~seat.lost[row][word][lane].get(width)
                for card in (0, 1) if pushes_out else ():
                    kept = kept & ~lanes.as_sets(seat.pushed_out[card][row], lane, word)
                memory.set(kept)


def _show_movers_memory(lanes: Lanes) -> None:
    for lane in lanes.by_words():
        movers = lanes.movers(lane)
        for word in range(lanes.form.words):
            for row in lanes.rows:
                memories = [seat.memory[row][word][lane].get(lanes.words) for seat in lanes.seats]
                lanes.state.memory[row][word][lane].set(of_the_mover(movers, memories))


def _free_forgotten_slots(lanes: Lanes, seat: Memory) -> None:
    """Empties the slots of `queue` whose cards are no longer known."""
    for slot in lanes.code.loop(0, seat.capacity.get()):
        for lane in lanes.by_words():
            held = seat.queue[slot][0]
            known = lanes.code.constant([0] * lanes.words)
            for word in range(lanes.form.words):
                memory = seat.memory[0][word][lane].get(lanes.words)
                known = known | memory & lanes.as_sets(held, lane, word)
            held[lane].set(known.ne(0).choose(held[lane].get(lanes.words), lanes.form.nowhere))


def _keep_newest(lanes: Lanes, seat: Memory) -> None:
    """Puts missed cards, with their mates, at the head of `queue`; writes `pushed_out`.

    A new card pushes the others down as far as the first empty slot.
    """
    state = lanes.state
    width = lanes.bytes
    nowhere = lanes.form.nowhere
    for lane in lanes.by_bytes():
        turned = [
            [state.turned[card][row][lane].get(width) for row in lanes.rows] for card in (0, 1)
        ]
        matched = state.matched[lane].get(width) < 0
        carried = [list(map(Variable, card)) for card in turned]
        for card in carried:
            card[0].set(matched.choose(nowhere, card[0].get()))
        for slot in lanes.code.loop(0, seat.capacity.get()):
            held = [seat.queue[slot][row][lane].get(width) for row in lanes.rows]
            held[0] = (held[0].eq(turned[0][0]) | held[0].eq(turned[1][0])).choose(nowhere, held[0])
            for card in carried:
                settled = card[0].get().eq(nowhere)
                for row in lanes.rows:
                    arriving = card[row].get()
                    card[row].set(held[row] if row else settled.choose(arriving, held[row]))
                    held[row] = settled.choose(held[row], arriving)
            for row in lanes.rows:
                seat.queue[slot][row][lane].set(held[row])
        for index, card in enumerate(carried):
            settled = card[0].get().eq(nowhere)
            for row in lanes.rows:
                seat.pushed_out[index][row][lane].set(settled.choose(nowhere, card[row].get()))


def _forget(lanes: Lanes, seat: Memory) -> None:
    """Gives the two turned cards new lifetimes, and writes `lost`: those whose time is up."""
    code = lanes.code
    state = lanes.state
    lanes.draw_side_words(seat.forgetting_stream.get())
    draws = Memory(state.side_word.pointer, ("u4", (LANES, 2)))
    guide = seat.lifetime_guide.follow("u1")
    now = state.now.get()
    time = (now & EPOCH - 1).to(I8)
    for lane in lanes.one_by_one(4):
        for card in 0, 1:
            top = draws[lane][card].get() >> 32 - GUIDE_BITS
            lifetime = guide[top].get()
            due = Variable(lifetime + time)
            with code.when(lifetime.eq(LATER), likely=False):
                exactly = now + lifetime_of(seat, draws[lane][card].get())
                seat.due_exactly[lane][state.turned[card][0][lane].get()].set(exactly)
                due.set(_within_epoch(exactly, now))
            for row in lanes.rows:
                seat.due[lane][row][state.turned[card][row][lane].get()].set(due.get())
    for lane in lanes.one_by_one(4):
        for row in lanes.rows:
            for word in range(lanes.form.words):
                expired = seat.due[lane][row][64 * word].get(64).eq(time)
                seat.lost[row][word][lane].set(expired.seen_as(I64))


def lifetime_of(seat: Memory, draw: Word) -> Word:
    """The guesses that a card lasts. No draw reaches the last bound, which so ends the scan."""
    bounds = seat.lifetime_bounds.follow("i8")
    floors = seat.lifetime_floors.follow("i4")
    lifetime = Variable(floors[draw >> 32 - GUIDE_BITS].get().to(I64))
    with draw.code.repeat(lambda: bounds[lifetime.get()].get() <= draw.to(I64)):
        lifetime.set(lifetime.get() + 1)
    return lifetime.get()


def _within_epoch(time: Word, now: Word) -> Word:
    return (time - (now & -EPOCH)).apply("umin", LATER).to(I8)


def begin_epoch(lanes: Lanes) -> None:
    """Counts every `due` from the new epoch's start."""
    code = lanes.code
    state = lanes.state
    for number in code.loop(0, lanes.form.seats):
        seat = state.seats[number]
        with code.when(seat.lifetime_bounds.get()):
            for lane in lanes.one_by_one(1):
                later = []
                for word in range(lanes.form.words):
                    later.append(seat.due[lane][0][64 * word].get(64).eq(LATER).as_mask())
                    for row in lanes.rows:
                        line = seat.due[lane][row][64 * word]
                        line.set(line.get(64) - EPOCH)
                for word, cards in enumerate(later):
                    for index in code.each_bit(cards & seat.memory[0][word][lane].get()):
                        place = index + 64 * word
                        exactly = seat.due_exactly[lane][place].get().to(I64)
                        for row in lanes.rows:
                            seat.due[lane][row][place].set(_within_epoch(exactly, state.now.get()))
                            place = state.deal[lane][place].get()


def note_times(lanes: Lanes) -> None:
    """Writes `seen_at`. All players see every card, so one table serves, masked by each memory."""
    state = lanes.state
    now = state.now.get().to(I32)
    for lane in lanes.one_by_one():
        guess = now - state.started[lane].get()
        for card in 0, 1:
            place = state.turned[card][0][lane].get()
            state.seen_at[lane][place].set(stamp_of(guess, card, place))


def stamp_of(guess: Word, card: int, place: Word) -> Word:
    time = 2 * guess + card
    return (time << POSITION_BITS) + place.to(I32)
