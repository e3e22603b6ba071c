"""What a player of one game remembers. `game.recall` is the readable form."""

from collections.abc import Callable, Sequence

from numpy.typing import DTypeLike

from bench.game.chance import forgetting_stream, stream_offset
from bench.kernel.jit.code import I32, Memory, Variable, Word
from bench.kernel.lanes.lanes import mix
from bench.kernel.lanes.layout import POSITION_BITS, Form
from bench.kernel.lanes.memory import lifetime_of
from bench.kernel.lanes.rows import guesses_of
from bench.kernel.lanes.slips import half_for
from bench.kernel.one_game.cards import ByteArray, CardSet, only
from bench.kernel.one_game.players import Player

Allocate = Callable[[DTypeLike], Memory]
"""Gives room that lasts as long as the game."""


class Recall:
    def __init__(
        self,
        form: Form,
        state: Memory,
        number: int,
        player: Player,
        mates: ByteArray,
        allocate: Allocate,
    ) -> None:
        self._code = state.pointer.code
        self._form = form
        self._state = state
        self._seat = state.seats[number]
        self._stream = stream_offset(forgetting_stream(number))
        self._player = player
        self._mates = mates
        self.rows = [CardSet(form, self._seat.memory[row]) for row in range(1 + form.mates)]
        """The known cards, and then their mates."""
        if player.forgets:
            self._lost_after = allocate(("i4", (form.places,)))

    def watch(self, shown: Sequence[Word], matched: Word) -> None:
        """Take in a guess. `shown` has a set for each row."""
        for row, cards in zip(self.rows, shown, strict=True):
            row.set(matched.choose(row.get() & ~cards, row.get() | cards))
        if self._player.has_capacity:
            capacity = self._seat.capacity.get().to(I32)
            with self._code.repeat(lambda: self.rows[0].get().count().to(I32) > capacity):
                self._lose(self._oldest())
        if self._player.forgets:
            self._forget()

    def _oldest(self) -> Word:
        stamps = self._state.stamps.follow("i4")
        earliest = Variable(self._code.constant(-1, I32))
        for position in self._code.each_bit(self.rows[0].get()):
            earliest.set(earliest.get().apply("umin", stamps[position].get()))
        return earliest.get() & (1 << POSITION_BITS) - 1

    def _forget(self) -> None:
        guess = guesses_of(self._state, 0)
        draws = mix(self._state.clock[0].get() + self._stream)
        for card in 0, 1:
            lifetime = lifetime_of(self._seat, half_for(card, draws))
            position = self._state.turned[card][0][0].get()
            self._lost_after[position].set(guess + lifetime.to(I32))
        for position in self._code.each_bit(self.rows[0].get()):
            with self._code.when(self._lost_after[position].get() <= guess):
                self._lose(position)

    def _lose(self, position: Word) -> None:
        for row in self.rows:
            row.set(row.get() & ~only(self._form, position))
            position = self._mates[position].get()
