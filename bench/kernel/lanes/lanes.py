"""What every pass works with: the state, and loops over its lanes in vectors that suit the chip."""

from collections.abc import Callable, Iterator, Sequence

from llvmlite import ir

from bench.game import chance
from bench.kernel.jit.code import I8, I64, Code, Memory, Word
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.layout import LANES, Form, Upkeep
from groundwork.rules import VARIANTS, Variant


def mix(z: Word) -> Word:
    """SplitMix64's output function."""
    z = (z ^ z >> 30) * chance.MULTIPLIERS[0]
    z = (z ^ z >> 27) * chance.MULTIPLIERS[1]
    return z ^ z >> 31


def whole_set(form: Form, word_at: Callable[..., Memory]) -> Word:
    """One lane's set as one integer, given where each of its words lies."""
    low, *high = (word_at(word).get().to(ir.IntType(form.places)) for word in range(form.words))
    return low | high[0] << 64 if high else low


def of_the_mover(mover: Word, by_seat: Sequence[Word]) -> Word:
    """The value of whichever seat `mover` holds, without a branch."""
    chosen = by_seat[0]
    for seat in range(1, len(by_seat)):
        chosen = mover.eq(seat).choose(by_seat[seat], chosen)
    return chosen


class Lanes:
    """The state, as the function that is being written sees it."""

    def __init__(self, code: Code, form: Form, processor: Processor) -> None:
        self.code = code
        self.form = form
        self.processor = processor
        self.state = Memory(code.arguments[0], form.state)
        self.seats = [self.state.seats[seat] for seat in range(form.seats)]
        self.bytes = 8 * processor.words
        """The lanes in a vector of bytes."""
        self.words = processor.words
        """The lanes in a vector of 64-bit words."""
        self.rows = range(1 + form.mates)
        """Those of a memory or a turned card: the cards, and then their mates."""

    def by_bytes(self) -> range:
        return range(0, LANES, self.bytes)

    def by_words(self) -> Iterator[Word]:
        return self.code.loop(0, LANES, self.words, unroll=4 // self.form.words)

    def one_by_one(self, unroll: int = 8) -> Iterator[Word]:
        return self.code.loop(0, LANES, unroll=unroll)

    def keeps(self, upkeep: Upkeep) -> Word:
        return self.state.upkeep.get() & int(upkeep)

    def mask(self, conditions: Memory) -> Word:
        """An array of conditions, as a bit for each lane."""
        return (conditions.get(LANES) < 0).as_mask()

    def condition(self, conditions: Memory, lane: Word) -> Word:
        """The conditions from a lane on, in the form that suits a vector of words."""
        return conditions[lane].get(self.words).to(I64, signed=True) < 0

    def movers(self, lane: Word) -> Word:
        """The seats to move from a lane on, as a vector of words."""
        return self.state.mover[lane].get(self.words).to(I64)

    def as_sets(self, positions: Memory, lane: Word, word: int) -> Word:
        """One word of the sets of just these positions."""
        shift = positions[lane].get(self.words).to(I64)
        if self.form.words == 1:
            return 1 << shift
        shift = shift - 64 * word
        return shift.below(64).choose(1 << shift, 0)

    def draw_side_words(self, stream: Word | int) -> None:
        """Writes `side_word`: this guess's word of a stream, for every lane."""
        tick = self.state.tick.get() + stream
        for lane in self.by_words():
            self.draw_words(self.state.side_word, lane, tick)

    def draw_words(self, words: Memory, first_lane: Word | int, tick: Word) -> None:
        """Writes a random word for each of a vector of lanes. NEON cannot multiply such words."""
        width = self.words if self.processor.is_x86 else 0
        for step in range(0, self.words, width or 1):
            lane = first_lane + step
            words[lane].set(mix(self.state.clock[lane].get(width) + tick))

    def find_mates(self, lane: Word | int, card: int, position: Word) -> None:
        """Writes a turned card's mates, in one lane."""
        for row in self.rows[1:]:
            position = self.state.deal[lane][position].get()
            self.state.turned[card][row][lane].set(position)


def as_condition(truth: Word) -> Word:
    return truth.to(I8, signed=True)


def in_force(state: Memory, variant: Variant) -> Word:
    return state.variants[VARIANTS.index(variant)].get().ne(0)
