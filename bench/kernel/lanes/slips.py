"""The setting `slip`: a hand that aims at a remembered card may turn its neighbour."""

from bench.game.chance import Stream
from bench.kernel.jit.code import Variable, Word
from bench.kernel.lanes.lanes import Lanes, mix, stream_offset, whole_set


def slip(lanes: Lanes, card: int, playing: Word) -> None:
    """Moves `turned` in the lanes that slip."""
    code = lanes.code
    state = lanes.state
    width = lanes.words
    if card == 0:
        lanes.draw_side_words(stream_offset(Stream.SLIP))
    slipping = Variable(code.constant(0))
    for lane in lanes.by_words():
        one, two = (seat.slip.get() for seat in lanes.seats)
        bound = lanes.condition(state.p2_moves, lane).choose(two, one)
        aimed = code.constant([0] * width)
        for word in range(lanes.form.words):
            known = state.memory[0][word][lane].get(width)
            aimed = aimed | known & lanes.as_sets(state.turned[card][0], lane, word)
        slips = (state.side_word[lane].get(width) >> 32 * card & 2**32 - 1 < bound) & aimed.ne(0)
        slipping.set(slipping.get() | slips.as_mask() << lane)
    for lane in code.each_bit(slipping.get() & playing & ~lanes.mask(state.passing)):
        aim = state.turned[card][0][lane].get()
        near = whole_set(lanes.form, lambda word, aim=aim: state.neighbours[aim][word])
        near = near & whole_set(lanes.form, lambda word, lane=lane: state.table[word][lane])
        if card:
            near = near & ~(1 << state.turned[0][0][lane].get().to(near.type))
        word_of_chance = mix(
            state.clock[lane].get() + state.tick.get() + stream_offset(Stream.SLIP_TO)
        )
        rank = (word_of_chance >> 32 * card & 2**32 - 1) * near.count().to(
            word_of_chance.type
        ) >> 32
        for skipped in range(3):
            near = (rank > skipped).choose(near & near - 1, near)
        place = near.eq(0).choose(aim, near.lowest_index().to(aim.type))
        state.turned[card][0][lane].set(place)
        lanes.find_mates(lane, card, place)
