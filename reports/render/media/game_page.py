"""One game as a page that needs nothing else. Its script steps through the game card by card."""

import base64
import hashlib
import html
import importlib.resources
import json
import string

from groundwork.labels import player_name, printable, versus
from groundwork.version import VERSION
from reports.guesses import Facts
from reports.stats.commands.habits import Habit, habits_of
from reports.watched_game import WatchedGame

_REMARKS = {
    Habit.PASSES: "A pass: two cards that it remembered, to show nothing new.",
    Habit.LUCKY_MATCHES: "A lucky match: it did not remember the second card.",
    Habit.GIFTS: "A gift: the second card gives away a pair, as its match was seen before.",
    Habit.MATCHES_DECLINED: "It remembered the match of the first card, but turned another.",
    Habit.MATCHES_FORGOTTEN: "The match of the first card had been shown, but it had forgotten.",
    Habit.PAIRS_IGNORED: "It ignored a pair that it remembered.",
}
_FRAME_HEIGHT = 670


def remark(guess: Facts) -> str:
    """What a guess was, in a sentence or three."""
    shown = habits_of(guess)
    sentences = [words for habit, words in _REMARKS.items() if habit in shown]
    if guess.matched and guess.knew_second:
        known = "both cards" if guess.knew_first else "where the second card lay"
        sentences.insert(0, f"A match: it remembered {known}.")
    elif not (guess.matched or guess.passed or Habit.GIFTS in shown):
        second = ": it already knew the second card" if guess.knew_second else ""
        sentences.insert(0, f"A miss{second}.")
    return " ".join(sentences)


def visible_remark(guess: Facts) -> str:
    """The same for an agent or a person, of which only the cards are known."""
    if guess.passed:
        return "A pass."
    if guess.matched:
        return (
            f"A match: the second card had {'' if guess.knew_second else 'not '}been shown before."
        )
    if guess.match_was_shown:
        return "A miss, though the match of the first card had been shown."
    return "A miss."


def remark_without_order(guess: Facts) -> str:
    """The same where either card may have been the first."""
    outcome = "A pass" if guess.passed else "A match" if guess.matched else "A miss"
    shown = ("neither card", "one of the cards", "both cards")[guess.knew_first + guess.knew_second]
    return f"{outcome}: {shown} had been shown before."


def _data(game: WatchedGame) -> str:
    """The game for the script, as JSON in which no text can end its element."""
    described = []
    for guess in game.guesses:
        describe = visible_remark if guess.seat in game.agents else remark
        words = (describe if guess.is_ordered else remark_without_order)(guess.facts)
        described.append((guess.facts.matched, guess.is_ordered, words))
    kinds = sorted(set(described))
    content = {
        "players": [
            {"name": player_name(seat), "label": printable(label), "isAgent": seat in game.agents}
            for seat, label in enumerate(game.seating)
        ],
        "columns": min(game.rules.columns, len(game.faces)),
        "faces": game.faces,
        "kinds": [
            {"matched": matched, "isOrdered": is_ordered, "remark": words}
            for matched, is_ordered, words in kinds
        ],
        "guesses": [
            [guess.seat, guess.first, guess.second, kinds.index(kind), guess.recall_changes]
            for guess, kind in zip(game.guesses, described, strict=True)
        ],
        "ending": "\n".join(map(printable, game.ending.split("\n"))),
        "isFaulty": game.is_faulty,
        "faceUp": game.face_up,
    }
    return json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")


def _source(name: str) -> str:
    return importlib.resources.files("reports.render.media").joinpath(name).read_text("utf-8")


def script_policy() -> str:
    """It allows the game's script alone. A frame also obeys the policy of its page."""
    digest = hashlib.sha256(_source("game_page.js").encode()).digest()
    return f"script-src 'sha256-{base64.b64encode(digest).decode()}'"


def render_game(game: WatchedGame) -> str:
    return string.Template(_source("game_page.html")).substitute(
        policy=f"default-src 'none'; style-src 'unsafe-inline'; {script_policy()}",
        version=VERSION,
        title=f"Memory game {game.number}",
        players=html.escape(printable(versus(game.seating))),
        scope=game.rules.in_words + ("" if game.seed is None else f", seed {game.seed}"),
        style=_source("game_page.css"),
        data=_data(game),
        script=_source("game_page.js"),
    )


def render_frame(game: WatchedGame) -> str:
    """The page in a frame, which keeps its style and script apart from those around it."""
    page = html.escape(render_game(game))
    return (
        f'<iframe title="A game of Memory" sandbox="allow-scripts" srcdoc="{page}" '
        f'width="100%" height="{_FRAME_HEIGHT}" style="border: 0"></iframe>'
    )
