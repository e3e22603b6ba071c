"""The setting `slip`: a hand that aims at a remembered card may turn its neighbour."""

from bench.game.chance import Stream, stream_offset
from bench.kernel.jit.code import I64, Variable, Word
from bench.kernel.lanes.lanes import Lanes, mix, of_the_mover, whole_set

_MOST_NEIGHBOURS = 4


def slip(lanes: Lanes, card: int, playing: Word) -> None:
    """Moves `turned` in the lanes that slip."""
    if card == 0:
        lanes.draw_side_words(stream_offset(Stream.SLIP))
    slipping = _slipping(lanes, card) & playing & ~lanes.mask(lanes.state.passing)
    for lane in lanes.code.each_bit(slipping):
        _turn_a_neighbour(lanes, card, lane)


def half_for(card: int, word: Word) -> Word:
    return (word >> 32 * card) & (2**32 - 1)


def _slipping(lanes: Lanes, card: int) -> Word:
    """The lanes whose mover has aimed at a remembered card, and drawn a slip."""
    state = lanes.state
    width = lanes.words
    slipping = Variable(lanes.code.constant(0))
    for lane in lanes.by_words():
        bound = of_the_mover(lanes.movers(lane), [seat.slip.get() for seat in lanes.seats])
        aimed = lanes.code.constant([0] * width)
        for word in range(lanes.form.words):
            known = state.memory[0][word][lane].get(width)
            aimed = aimed | (known & lanes.as_sets(state.turned[card][0], lane, word))
        draw = half_for(card, state.side_word[lane].get(width))
        slips = (draw < bound) & aimed.ne(0)
        slipping.set(slipping.get() | slips.as_mask() << lane)
    return slipping.get()


def _turn_a_neighbour(lanes: Lanes, card: int, lane: Word) -> None:
    state = lanes.state
    aim = state.turned[card][0][lane].get()
    near = whole_set(lanes.form, lambda word: state.neighbours[aim][word])
    near = near & whole_set(lanes.form, lambda word: state.table[word][lane])
    if card:
        near = near & ~(1 << state.turned[0][0][lane].get().to(near.type))
    place = slipped_to(near, aim, state.clock[lane].get() + state.tick.get(), card)
    state.turned[card][0][lane].set(place)
    lanes.find_mates(lane, card, place)


def slipped_to(near: Word, aim: Word, clock: Word, card: int) -> Word:
    """One of the cards that are near; or if there is none, the aim after all."""
    draw = half_for(card, mix(clock + stream_offset(Stream.SLIP_TO)))
    rank = (draw * near.count().to(I64)) >> 32
    for skipped in range(_MOST_NEIGHBOURS - 1):
        near = (rank > skipped).choose(near & (near - 1), near)
    return near.eq(0).choose(aim, near.lowest_index().to(aim.type))
