"""The card game: a person against a strategy."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from bench.commands.game_pages import checked_pages, write_pages
from bench.commands.simulate import check_transcript_paths
from bench.engines.job import Job
from bench.errors import FaultError, InputError, RunError
from bench.game.faults import Fault
from bench.game.limits import checked_rules
from bench.game.narration import heading, narrate
from bench.game.player import Player
from bench.game.printout import Printout
from bench.game.reference import Game
from bench.game.state import State
from bench.game.table import CardTable, Guess
from bench.table_games.board import MOST_ROWS, Board
from groundwork.messages import Option
from groundwork.rules import VariantKeywords
from reports.storage.files import Paths, as_paths, check_distinct, replacing
from strategies import Catalog, Spec, Strategy
from strategies.builtin.simple import any_card
from strategies.catalog import Source, SpecLike

DEFAULT_OPPONENT = "memory:capacity=7"


class _Person(Player):
    """A player whose choices come from the keyboard. Its recall says only when it may pass."""

    def __init__(self, spec: Spec, state: State, board: Board) -> None:
        super().__init__(spec, state)
        self._board = board

    def move(self) -> Guess | None:
        state = self.state
        view = state.view(state.seat)
        position = self._board.choose_or_pass(may_pass=view.can_pass and not view.face_up)
        return state.pass_() if position is None else state.turn(position)


def play_cards(
    against: SpecLike = DEFAULT_OPPONENT,
    *,
    pairs: int = 26,
    players: int = 2,
    columns: int = 13,
    seed: int | None = None,
    load: Source | Iterable[Source] = (),
    out: Paths | None = None,
    report: Paths = (),
    **variants: Unpack[VariantKeywords],
) -> CardTable:
    """Play as Player 1 on standard input and output.

    Of a finished game, `out` gets the transcript, and `report` a page on which to watch it.
    """
    catalog = Catalog(load)
    paths = as_paths(out)
    opponent = catalog.spec(against)
    person = Spec(Strategy("human" if opponent.label != "human" else "person", any_card, any_card))
    rules = checked_rules(pairs, players, columns, variants, needs_two="play cards")
    if rules.cards > MOST_ROWS * rules.columns:
        raise InputError(
            f"Rows go by letters, so there can be {MOST_ROWS}. For {rules.pairs} pairs, give "
            + Option("columns", math.ceil(rules.cards / MOST_ROWS))
            + " or more."
        )
    job = Job.of(catalog, [person, opponent], seed, rules)
    check_transcript_paths(paths, job)
    pages = checked_pages(report, job.inputs)
    check_distinct([*paths, *pages])
    game = Game(job.seed, job.rules, [person, opponent], 0)
    state = game.state
    names = ("Player 1 (you)", f"Player 2 ({opponent.label})")
    goal = "Match any two of a rank" if job.rules.by_rank else "Match rank and colour"
    goal += "" if rules.extra_turn else "; no extra turn"
    title = f"Memory, seed {job.seed}. {goal}. Type a2, or a2 b7; q quits."
    board = Board(state, job.rules.columns, names, title)
    game.players[0] = _Person(person, state, board)
    try:
        with board.screen(), game.supervised(Printout()):
            for guess in game.play():
                board.reveal(guess)
    except Fault as fault:
        message = f"Fault, so the game is not scored: {fault.in_full}"
        raise FaultError(message) from fault.raised.exception()
    print(board.result())
    for path in paths:
        paragraphs = narrate(state, state.guesses, job.rules.columns)
        text = heading(job.rules, state.identity.seating) + "".join(paragraphs)
        with replacing(path) as temporary:
            temporary.write_text(text, "utf-8")
    _look_back(state, [person, opponent], pages)
    return state


def _look_back(state: State, specs: list[Spec], pages: list[Path]) -> None:
    """The libraries for this are slow to load, so they wait until the game is over."""
    from bench.game.recording import watch

    watched = watch(specs, state)._replace(agents=(0,))
    if problems := write_pages(lambda: watched, pages):
        raise RunError("\n".join(problems))

    from bench.table_games.afterword import afterword

    print("", *afterword(state, watched), sep="\n")
