"""One game, a card at a time. `game.state` is the readable form.

The methods write code. A caller starts a game, and until it is over turns the two cards of each
guess: those that the mover's strategy chooses, or any that are face down.
"""

import functools
import operator
from collections.abc import Sequence

from llvmlite import ir

from bench.game.chance import GAMMA, Stream, stream_offset
from bench.kernel.jit.code import I8, VOID, Memory, Variable, Word, as_bytes
from bench.kernel.lanes.lanes import mix, of_the_mover, whole_set
from bench.kernel.lanes.layout import Form, neighbour_sets
from bench.kernel.lanes.memory import stamp_of
from bench.kernel.lanes.rows import guesses_of, is_broken
from bench.kernel.lanes.slips import half_for, slipped_to
from bench.kernel.one_game.cards import ByteArray, CardSet, deal, only, pick
from bench.kernel.one_game.players import Player
from bench.kernel.one_game.recall import Allocate, Recall
from groundwork.rules import VARIANTS, Rules

_ADDRESSES = "arguments", "lifetime_bounds", "lifetime_floors"
_NUMBERS = "capacity", "slip"


def choosers_by_prefix(players: Sequence[Player]) -> dict[str, str]:
    """What the Unit of a game must inline."""
    return {f"seat{number}_": player.choosers for number, player in enumerate(players)}


class OneGame:
    def __init__(
        self, rules: Rules, players: Sequence[Player], allocate: Allocate, mates: ByteArray
    ) -> None:
        self.form = form = Form.of(rules, lanes=1)
        self.state = state = allocate(form.state)
        self._code = state.pointer.code
        self._rules = rules
        self._players = players
        self._mates = mates
        self._seats = [state.seats[number] for number in range(form.seats)]
        self._table = CardSet(form, state.table)
        self._offer = CardSet(form, state.offers)
        self._stamps = allocate(("i4", (form.places,)))
        self._notes = [allocate(("i8", (player.notes * form.words,))) for player in players]
        self._recalls: list[Recall] = []
        perfect = None  # all who never forget share one
        for number, player in enumerate(players):
            recall = Recall(form, state, number, player, mates, allocate)
            if not (player.has_capacity or player.forgets):
                recall = perfect = perfect or recall
            self._recalls.append(recall)

    def set_up(self, settings: Sequence[Memory], scratch: Memory) -> None:
        """Once, for any number of games. A seat's settings are laid out as `Form.seat`."""
        state = self.state
        state.pairs.set(self._rules.pairs)
        state.guess_limit.set(self._rules.guess_limit)
        for number, variant in enumerate(VARIANTS):
            state.variants[number].set(variant in self._rules.variants)
        state.tick.set(0)  # the game's own clock goes on
        state.started[0].set(0)
        state.stamps.point_to(self._stamps)
        state.scratch.point_to(scratch)
        state.scratch_bytes.set(scratch.dtype.itemsize)
        for seat, own, notes in zip(self._seats, settings, self._notes, strict=True):
            for name in _ADDRESSES:
                getattr(seat, name).point_to(getattr(own, name).follow("u1"))
            for name in _NUMBERS:
                getattr(seat, name).set(getattr(own, name).get())
            seat.notes.point_to(notes)
            seat.note_bytes.set(notes.dtype.itemsize)

    def start(self, key: Word, workspace: ByteArray, fuel: int) -> None:
        """Deal the game that has this key."""
        state = self.state
        deal(self._rules, key, workspace, self._mates)
        full_table = self._code.constant(2**self._rules.cards - 1, ir.IntType(self.form.places))
        self._table.set(full_table)
        state.clock[0].set(key)
        state.fuel.set(fuel)
        state.now.set(0)
        for field in state.mover, state.passing, state.passes, state.streak:
            field[0].set(0)
        for card in 0, 1:
            state.turned[card][0][0].set(0)
            for owner in state, *self._seats:
                owner.last[card][0].set(self.form.nowhere)
        for seat, recall, notes in zip(self._seats, self._recalls, self._notes, strict=True):
            seat.score[0].set(0)
            seat.longest[0].set(0)
            for row in recall.rows:
                row.set(full_table.like(0))
            for word in self._code.loop(0, notes.dtype.shape[0]):
                notes[word].set(0)

    def is_over(self) -> Word:
        is_a_stalemate = self.state.passes[0].get().eq(self.form.seats)
        return self._table.get().eq(0) | is_a_stalemate | is_broken(self.form, self.state, 0)

    def play_to_the_end(self) -> None:
        with self._code.repeat(lambda: ~self.is_over()):
            first = self.choose(0)
            self.turn(0, first)
            with self._code.when(first.ne(self.form.nowhere), likely=True):
                self.turn(1, self.choose(1))

    def choose(self, card: int) -> Word:
        """The position that the mover's strategy turns; "nowhere" after a fault or a bailout."""
        state = self.state
        if card == 0:
            self._show_movers_memory()
            self._ask(card)
            state.passing[0].set(self._offer.get() < 0)
        else:
            with self._code.either(state.passing[0].get()) as (passing, guessing):
                with passing:
                    self._offer.set(self._offer.get() & ~self._turned(0, 0))
                with guessing:
                    self._ask(card)
        aim = self._pick(card, self._offer.get() & self.form.every_card)
        may_slip = any(player.slips for player in self._players)
        return self._after_a_slip(card, aim) if may_slip else aim

    def any_card(self, card: int) -> Word:
        """A face-down position, drawn as for a strategy that offers them all."""
        table = self._table.get()
        return self._pick(card, table & ~self._turned(0, 0) if card else table)

    def _pick(self, card: int, cards: Word) -> Word:
        return pick(cards, half_for(card, mix(self.state.clock[0].get())))

    def turn(self, card: int, position: Word) -> None:
        """The second card ends the guess. "Nowhere" breaks off the game."""
        turned = self.state.turned[card]
        turned[0][0].set(position)
        with self._code.when(position.ne(self.form.nowhere), likely=True):
            for row in range(1, 1 + self.form.mates):
                position = self._mates[position].get()
                turned[row][0].set(position)
            if card == 1:
                self._end_guess()

    def _turned(self, card: int, row: int) -> Word:
        return only(self.form, self.state.turned[card][row][0].get())

    def _of_the_mover(self, by_seat: Sequence[Word]) -> Word:
        return of_the_mover(self.state.mover[0].get(), by_seat)

    def _show_movers_memory(self) -> None:
        for row in range(1 + self.form.mates):
            memories = [recall.rows[row].get() for recall in self._recalls]
            CardSet(self.form, self.state.memory[row]).set(self._of_the_mover(memories))

    def _ask(self, card: int, number: int = 0) -> None:
        """The mover, who is in this seat or a later one, writes `offers`."""
        the_lane = self._code.constant(1)
        arguments = self.state.pointer, self._seats[number].pointer, the_lane, the_lane
        call = functools.partial(self._code.call, f"seat{number}_choose{card}", VOID, *arguments)
        if number == self.form.seats - 1:
            call()
            return
        with self._code.either(self.state.mover[0].get().eq(number)) as (this_seat, a_later_one):
            with this_seat:
                call()
            with a_later_one:
                self._ask(card, number + 1)

    def _after_a_slip(self, card: int, aim: Word) -> Word:
        state = self.state
        clock = state.clock[0].get()
        draw = half_for(card, mix(clock + stream_offset(Stream.SLIP)))
        bound = self._of_the_mover([seat.slip.get() for seat in self._seats])
        known = CardSet(self.form, state.memory[0]).get()
        may_slip = (known & only(self.form, aim)).ne(0) & state.passing[0].get().eq(0)
        position = Variable(aim)
        with self._code.when(may_slip & (draw < bound)):
            sets = neighbour_sets(self._rules)
            neighbours = Memory(self._code.data(as_bytes(sets)), ("i8", sets.shape))
            near = whole_set(self.form, lambda word: neighbours[aim][word]) & self._table.get()
            if card == 1:
                near = near & ~self._turned(0, 0)
            position.set(slipped_to(near, aim, clock, card))
        return position.get()

    def _end_guess(self) -> None:
        state = self.state
        rows = range(1 + self.form.mates)
        second = state.turned[1][0][0].get()
        matches = [second.eq(state.turned[0][row][0].get()) for row in rows[1:]]
        matched = functools.reduce(operator.or_, matches)
        shown = [self._turned(0, row) | self._turned(1, row) for row in rows]
        self._table.set(self._table.get() & ~matched.choose(shown[0], 0))
        self._note_the_cards()
        for recall in dict.fromkeys(self._recalls):
            recall.watch(shown, matched)
        self._keep_score(matched)
        state.passes[0].set(state.passing[0].get().ne(0).choose(state.passes[0].get() + 1, 0))
        state.passing[0].set(0)
        state.now.set(guesses_of(state, 0) + 1)
        state.clock[0].set(state.clock[0].get() + GAMMA)

    def _note_the_cards(self) -> None:
        """LLVM drops whatever no strategy reads."""
        state = self.state
        for card in 0, 1:
            position = state.turned[card][0][0].get()
            self._stamps[position].set(stamp_of(guesses_of(state, 0), card, position))
            state.last[card][0].set(position)
            for number, seat in enumerate(self._seats):
                last = seat.last[card][0]
                last.set(state.mover[0].get().eq(number).choose(position, last.get()))

    def _keep_score(self, matched: Word) -> None:
        state = self.state
        mover = state.mover[0].get()
        streak = matched.choose(state.streak[0].get() + 1, 0)
        for number, seat in enumerate(self._seats):
            moves = mover.eq(number)
            seat.score[0].set(seat.score[0].get() + (matched & moves).to(I8))
            seat.longest[0].set(seat.longest[0].get().apply("umax", moves.choose(streak, 0)))
        keeps_turn = matched & self._rules.extra_turn
        state.streak[0].set(keeps_turn.choose(streak, 0))
        next_seat = mover.eq(self.form.seats - 1).choose(0, mover + 1)
        state.mover[0].set(keeps_turn.choose(mover, next_seat))
