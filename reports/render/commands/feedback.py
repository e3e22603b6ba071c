"""A page for each file of a tournament, to hand back to its author."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from groundwork.command_lines import load_flag, replay_command
from groundwork.labels import name_in, player_name
from groundwork.notices import Notify
from groundwork.wording import counted, interval, listed, percent
from reports.errors import WriteError
from reports.render.commands import habits
from reports.render.commands.advice import gain_in_words
from reports.render.commands.feedback_folder import OUTDATED, TITLE, owner_of, set_aside_outdated
from reports.render.document import Document, Heading, Role, Table, Text, Verbatim
from reports.render.media.markdown import render_markdown
from reports.stats.commands.advice import Advice
from reports.stats.commands.habits import Habits
from reports.stats.commands.tournament import Entrant, GameName, TournamentFigures
from reports.storage.files import reason, replacing
from reports.watched_game import WatchedGame


class HeadToHead(NamedTuple):
    """The habits of an entrant and of its best opponent, in their games with each other."""

    rival: str
    games: int
    own_habits: Habits
    rival_habits: Habits


class Debriefing(NamedTuple):
    """By label, what was learned from playing games again."""

    habits: dict[str, HeadToHead]
    games: dict[str, WatchedGame]
    advice: dict[str, Advice]
    """Against the rival of its `habits`."""


def _replays(result: TournamentFigures, entrant: Entrant, caption: str, game: GameName) -> Document:
    """The commands that replay a game.

    The author has no copy of the class, so also gets one that needs only their own file.
    """
    seating, number, ending = game
    table = result.table.flags
    name = name_in(entrant.strategy or "")
    # An entrant that failed its trial is not among the result's `load_flags`.
    command = entrant.replay or replay_command(
        result.seed, table, seating, number, result.load_flags, ending
    )
    blocks: Document = [Verbatim(caption, command)]
    opponents = set(map(name_in, seating)) - {name}
    if not opponents & result.load_flags.keys():
        suffix = ".ipynb" if str(entrant.file).lower().endswith(".ipynb") else ".py"
        own_copy = {name: load_flag(f"{name.partition('.')[0]}=entry{suffix}")}
        alone = replay_command(result.seed, table, seating, number, own_copy, ending)
        blocks.append(Verbatim("The same with your own copy, whose path goes after the =", alone))
    return blocks


def _lost_game(result: TournamentFigures, entrant: Entrant, by_score: list[str]) -> Document:
    """A game that an entrant lost. If possible to no classmate: the author has no copy."""
    classmates = {other.strategy for other in result.entrants if other.file}
    for other in sorted(by_score, key=classmates.__contains__):
        if game := result.lost_games.get((str(entrant.strategy), other)):
            caption = f"A game that it lost to {result.short_label(other)}, from the class's files"
            return _replays(result, entrant, caption, game)
    return [Text("It lost no game.")]


def _habits(result: TournamentFigures, label: str, meeting: HeadToHead | None) -> Document:
    if meeting is None:
        return [Text("Its habits are not known: its games could not be played again.")]
    rival = result.short_label(meeting.rival)
    sides = {result.short_label(label): meeting.own_habits, rival: meeting.rival_habits}
    title = "winner" if result.ranks[meeting.rival] == 1 else "runner-up"
    return [
        Heading(f"Beside the {title}, {rival}"),
        Text(habits.difference_in_words(sides)),
        Text(f"These figures are from {counted(meeting.games, 'game')} between the two."),
        habits.side_by_side(sides),
        habits.meanings(sides)._replace(headers=["Habit", "Meaning"]),
    ]


def _first_piece(result: TournamentFigures, label: str, debriefing: Debriefing) -> Document:
    """A fault is not shown, as its words may quote a classmate's code."""
    advice = debriefing.advice.get(label)
    if not (advice and advice.pieces):
        return []
    piece = advice.pieces[0]
    rival = result.short_label(debriefing.habits[label].rival)
    return [
        Heading("One thing to try"),
        Text(piece.change),
        Text(
            f"In {counted(advice.games, 'fresh game')} against {rival}, that change alone gained "
            f"{gain_in_words(piece)}. `bench explain` gives more advice."
        ),
    ]


def _to_watch(result: TournamentFigures, label: str, game: WatchedGame, file: str) -> Document:
    if game.is_faulty:
        what = "the game up to the fault"
    else:
        [winner] = set(game.seating) - {label}
        what = f"a game that it lost to {result.short_label(winner)}"
    seat = player_name(game.seating.index(label))
    return [Text(f"To watch {what}, open {file} in a browser. It is {seat} there.")]


def _about(
    result: TournamentFigures, entrant: Entrant, debriefing: Debriefing, to_watch: Document
) -> Document:
    label = entrant.strategy
    name = result.short_label(label) if label else entrant.file
    if entrant.reason:
        caption = "The game, up to the fault"
        game = entrant.faulty_game
        replay = _replays(result, entrant, caption, game) if game else []
        return [
            Text(f"{name} is {entrant.status}.", Role.ANSWER),
            Verbatim("The reason", entrant.reason),
            *to_watch,
            *replay,
        ]
    if not label or label not in result.ranks:
        return [Text(f"{name} passed its trial, but had no opponent.", Role.ANSWER)]
    model = result.model
    score = model.by_label[label].estimate
    others = (other for lineup in model.counted[label] for other in lineup.labels if other != label)
    scores = {other: model.between(label, other).seen_by(label) for other in others}
    hardest_first = sorted(scores, key=scores.__getitem__)
    rows = [
        [result.short_label(other), percent(scores[other].value), interval(scores[other])]
        for other in hardest_first
    ]
    slow = "It played fewer games, as Python, for this reason"
    return [
        Text(f"{name} has rank {result.ranks[label]} of {len(result.ranking)}.", Role.ANSWER),
        Text(
            f"It scores {percent(score.value)} (95% interval {interval(score)}). A tie is half a "
            f"win."
        ),
        *to_watch,
        *([Verbatim(slow, entrant.refusal)] if entrant.refusal else []),
        *_first_piece(result, label, debriefing),
        *_habits(result, label, debriefing.habits.get(label)),
        Table(f"Scores of {name}", ["Opponent", "Score", "95% interval"], rows),
        Heading("To replay"),
        *_lost_game(result, entrant, hardest_first),
    ]


def _files_of(
    result: TournamentFigures, debriefing: Debriefing, owner: str, name: str, own: list[Entrant]
) -> Iterator[tuple[str, str]]:
    """The name and the text of each file for one author."""
    from reports.render.media.game_page import render_game

    blocks: Document = []
    for number, entrant in enumerate(own, 1):
        to_watch: Document = []
        label = entrant.strategy or ""
        if game := debriefing.games.get(label):
            file = f"{name}-game.html" if number == 1 else f"{name}-game-{number}.html"
            to_watch = _to_watch(result, label, game, file)
            yield file, render_game(game)
        blocks += _about(result, entrant, debriefing, to_watch)
    shared = f" All played with {result.recall}." if result.recall else ""
    scope = Text(f"The tournament had {result.table.in_words}, seed {result.seed}.{shared}")
    yield f"{name}.md", render_markdown([*blocks, scope], f"{TITLE}{owner}")


def write_feedback(
    result: TournamentFigures,
    debriefing: Debriefing,
    folder: Path,
    names: Mapping[str, str],
    notify: Notify,
) -> list[str]:
    """`names` are those of the pages. Returns a message for each that could not be written."""
    by_owner = defaultdict(list)
    for entrant in result.entrants:
        if entrant.file:
            by_owner[owner_of(entrant.file)].append(entrant)
    files = {
        file: text
        for owner, own in by_owner.items()
        for file, text in _files_of(result, debriefing, owner, names[owner], own)
    }
    problems = []
    try:
        if moved := set_aside_outdated(folder, files):
            notify(f"Moved {listed(moved)}, of an earlier tournament, to {folder / OUTDATED}.")
    except OSError as error:
        problems.append(f"Could not move earlier pages out of {folder}: {reason(error)}.")
    for file, text in files.items():
        try:
            with replacing(folder / file) as temporary:
                temporary.write_text(text, "utf-8")
        except WriteError as error:
            problems.append(str(error))
    return problems
