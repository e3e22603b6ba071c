"""A page for each student of a tournament, which names no classmate."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from groundwork.command_lines import replay_command
from groundwork.labels import name_in, player_name
from groundwork.notices import Notify
from groundwork.wording import counted, interval, listed, percent
from reports.errors import WriteError
from reports.render.commands import habits
from reports.render.commands.advice import gain_in_words
from reports.render.commands.feedback_folder import OUTDATED, TITLE, owner_of, set_aside_outdated
from reports.render.commands.maps import A_SINGLE
from reports.render.document import Document, Game, Heading, Role, Table, Text, Verbatim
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


class Shown(NamedTuple):
    name: GameName
    watched: WatchedGame


class Debriefing(NamedTuple):
    """By label, what was learned from playing games again."""

    habits: dict[str, HeadToHead]
    games: dict[str, Shown]
    advice: dict[str, Advice]
    """Against the rival of its `habits`."""
    own_flags: dict[str, str]
    """What a command needs to find the author's own copy."""


class _Section:
    """The part of a page that is about one entrant."""

    def __init__(self, result: TournamentFigures, debriefing: Debriefing, entrant: Entrant) -> None:
        self._result = result
        self._debriefing = debriefing
        self._entrant = entrant
        self._label = entrant.strategy or ""
        self._classmates = [
            other for other in result.entrants if other.file and other.student != entrant.student
        ]

    def _called(self, label: str) -> str:
        if all(other.strategy != label for other in self._classmates):
            return self._result.short_label(label)
        rank = self._result.ranks.get(label)
        return f"a classmate of rank {rank}" if rank else "a classmate"

    def _discreet(self, text: str) -> str:
        """A message without the classmates' files, and without the opponent of its game."""
        game = self._entrant.faulty_game
        seated = game.seating if game else ()
        names = {str(other.file): "a classmate's file" for other in self._classmates}
        for label in {str(other.strategy) for other in self._classmates} & set(seated):
            names[label] = names[name_in(label)] = "a classmate"
        for name in sorted(names, key=len, reverse=True):
            text = re.sub(rf"(?<![\w./-]){re.escape(name)}(?![\w/-])", names[name], text)
        return text

    def blocks(self) -> Document:
        entrant = self._entrant
        name = self._called(self._label) or entrant.file
        mistakes = [Verbatim("A likely mistake", notice) for notice in entrant.notices]
        if entrant.reason:
            return [
                Text(f"{name} is {entrant.status}.", Role.ANSWER),
                Verbatim("The reason", self._discreet(entrant.reason)),
                *mistakes,
                *self._game(),
            ]
        if self._label not in self._result.ranks:
            return [Text(f"{name} passed its trial, but had no opponent.", Role.ANSWER), *mistakes]
        slow = "It played fewer games, as Python, for this reason"
        return [
            *self._standing(),
            *mistakes,
            *([Verbatim(slow, self._discreet(entrant.refusal))] if entrant.refusal else []),
            *self._first_piece(),
            *self._game(),
            *self._habits(),
            self._scores(),
        ]

    def _standing(self) -> Document:
        result = self._result
        label = self._label
        score = result.model.by_label[label].estimate
        rank = f"{self._called(label)} has rank {result.ranks[label]} of {len(result.ranking)}."
        words = f"It scores {percent(score.value)} (95% interval {interval(score)})."
        words += " A tie is half a win."
        if alike := result.plays_like(label):
            others = counted(len(alike), "other entrant")
            words += f" It shares its rank with {others}, for the same moves in every game tried."
        return [Text(rank, Role.ANSWER), Text(words)]

    def _first_piece(self) -> Document:
        """A fault is not shown, as its words may quote a classmate's code."""
        advice = self._debriefing.advice.get(self._label)
        if not (advice and advice.pieces):
            return []
        piece = advice.pieces[0]
        rival = self._called(self._debriefing.habits[self._label].rival)
        return [
            Heading("One thing to try"),
            Text(f"{piece.change} {A_SINGLE}" if "single" in piece.change else piece.change),
            Verbatim("In Python", piece.code),
            Text(
                f"In {counted(advice.games, 'fresh game')} against {rival}, that change alone "
                f"gained {gain_in_words(piece)}."
            ),
        ]

    def _game(self) -> Document:
        if self._label not in self._debriefing.games:
            return []
        result = self._result
        game, watched = self._debriefing.games[self._label]
        seat = game.seating.index(self._label)
        opponent = self._called(game.seating[1 - seat])
        watched = watched._replace(
            seating=tuple(map(self._called, game.seating)), ending=self._discreet(watched.ending)
        )
        blocks: Document = [
            Heading("The game, up to the fault" if watched.is_faulty else "A game that it lost"),
            Text(f"It is {player_name(seat)}, against {opponent}."),
            Game(watched),
        ]
        if game.needs_only(self._label):
            flags = {name_in(self._label): self._debriefing.own_flags[self._label]}
            command = replay_command(
                result.seed, result.table.flags, game.seating, game.number, flags, game.result
            )
            blocks.append(Verbatim("To replay it, in the folder with your file", command))
        return blocks

    def _habits(self) -> Document:
        meeting = self._debriefing.habits.get(self._label)
        if meeting is None:
            return [Text("Its habits are not known: its games could not be played again.")]
        rival = "the winner" if self._result.ranks[meeting.rival] == 1 else "the runner-up"
        sides = {self._called(self._label): meeting.own_habits, rival: meeting.rival_habits}
        return [
            Heading(f"Beside {rival}"),
            Text(habits.difference_in_words(sides)),
            Text(f"These figures are from {counted(meeting.games, 'game')} between the two."),
            habits.side_by_side(sides),
            habits.meanings(sides)._replace(headers=["Habit", "Meaning"]),
        ]

    def _scores(self) -> Table:
        model = self._result.model
        label = self._label
        met = {other for lineup in model.counted[label] for other in lineup.labels} - {label}
        rows = []
        for other in filter(met.__contains__, model.by_label):
            score = model.between(label, other).seen_by(label)
            rows.append([self._called(other), percent(score.value), interval(score)])
        return Table(
            f"Scores of {self._called(label)}", ["Opponent", "Score", "95% interval"], rows
        )


def _pages(
    result: TournamentFigures, debriefing: Debriefing, name: str, own: list[Entrant]
) -> dict[str, str]:
    """By file name, the texts for one student."""
    from reports.render.media.page import render_page

    blocks = [block for one in own for block in _Section(result, debriefing, one).blocks()]
    scope = f"The tournament had {result.table.in_words}, seed {result.seed}."
    blocks.append(Text(scope + result.recall_in_words, Role.NOTE))
    title = f"{TITLE}{own[0].student}"
    return {
        f"{name}.html": render_page(blocks, title),
        f"{name}.md": render_markdown(blocks, title),
    }


def write_feedback(
    result: TournamentFigures,
    debriefing: Debriefing,
    folder: Path,
    names: Mapping[str, str],
    notify: Notify,
) -> list[str]:
    """`names` are those of the pages. Returns a message for each that could not be written."""
    by_student = defaultdict(list)
    for entrant in result.entrants:
        if entrant.file:
            by_student[entrant.student].append(entrant)
    files: dict[str, str] = {}
    for own in by_student.values():
        files |= _pages(result, debriefing, names[owner_of(str(own[0].file))], own)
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
