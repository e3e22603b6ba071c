"""What one game of cards says of the person who played it."""

from bench.fitting.people import fit_each, games_by_player
from bench.game.table import CardTable
from groundwork.command_lines import command_line
from groundwork.notices import to_stderr
from groundwork.wording import counted, percent
from reports.flips import Move, seen_game
from reports.render.commands.fits import cards_held
from reports.stats.commands.fits import Finding, PlayerFit
from reports.watched_game import WatchedGame


def afterword(table: CardTable, watched: WatchedGame) -> list[str]:
    """A few lines for Player 1."""
    moves = []
    for guess in table.guesses:
        turned = guess.first, guess.second
        kinds = [table.cards[position].pair for position in turned]
        moves.append(Move(guess.seat, turned, kinds, guess.passed))
    game = seen_game(None, watched.seating, table.rules.cards, moves)
    person = watched.seating[0]
    [fit] = fit_each({person: games_by_player([game])[person]}, 1, to_stderr)
    own = [guess.facts for guess in watched.guesses if guess.seat == 0]
    shown = [guess for guess in own if guess.match_was_shown and not guess.passed]
    missed = sum(not guess.matched for guess in shown)
    chances = counted(len(shown), "match", "matches")
    flags = {"against": fit.spec, **table.rules.flags}
    return [
        _memory(fit),
        f"You missed {missed} of the {chances} that you had been shown.",
        f"For an even game, try: {command_line('play', ['cards'], flags)}",
        "Several games tell more: save each with --out, and give them to bench fit.",
    ]


def _memory(fit: PlayerFit) -> str:
    if fit.finding is Finding.CAPACITY:
        return f"You held about {cards_held(fit.capacity)}."
    if fit.finding is Finding.FORGET:
        held = counted(round(fit.held), "card")
        lost = percent(fit.forget.value, 0)
        return f"You held about {held} at a time, and lost {lost} of them a guess."
    if fit.finding is Finding.PERFECT:
        return f"You forgot nothing, and held {cards_held(fit.capacity)}."
    return "One game cannot tell how many cards you held."
