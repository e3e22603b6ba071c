"""What every summary says, in sentences."""

from collections.abc import Iterable, Mapping

from groundwork.command_lines import replay_command
from groundwork.labels import Seating, versus
from groundwork.version import VERSION
from groundwork.wording import counted, lineup_noun, listed, percent
from reports.render.document import Document, Heading, Role, Text, Verbatim
from reports.render.summary.alone import AlonePieces
from reports.render.summary.group import GroupPieces
from reports.render.summary.pieces import Pieces
from reports.render.summary.two import TwoPlayersPieces
from reports.stats.log_checks import LogChecks
from reports.stats.standings.cycles import RoundRobin
from reports.stats.standings.model import Lineup
from reports.stats.summary import SummaryFigures
from reports.stats.tally import Record


def pieces_of(summary: SummaryFigures) -> Pieces:
    by_players: dict[int, type[Pieces]] = {1: AlonePieces, 2: TwoPlayersPieces}
    return by_players.get(summary.players, GroupPieces)(summary)


def answer(summary: SummaryFigures, text: str) -> Text:
    if not summary.complete:
        text = f"PARTIAL, from the games that were finished: {text}"
    return Text(text, Role.ANSWER)


def scope(summary: SummaryFigures) -> str:
    """How many games, on what table, from which seed."""
    games = counted(summary.overall.games, "game")
    lineups = len(summary.model.named) if summary.players > 1 else 0
    noun = lineup_noun(summary.players)
    parts = [games + (f" in {counted(lineups, *noun)}" if lineups > 1 else "")]
    parts.append(summary.table.in_words)
    if summary.seed is not None:
        parts.append(f"seed {summary.seed}")
    text = ", ".join(parts) + "."
    if summary.faults:
        text += f" Left out for a fault: {counted(len(summary.faults), *noun)}."
    if summary.skipped:
        text += f" Skipped: {counted(len(summary.skipped), 'illegal game')}."
    return text


def opening(summary: SummaryFigures) -> Document:
    """The verdict, what it rests on, and who is left out of it."""
    return [
        answer(summary, pieces_of(summary).headline()),
        Text(scope(summary), Role.MORE),
        *caveats(summary),
        *no_best(summary.model.round_robin),
    ]


def no_best(round_robin: RoundRobin | None) -> Document:
    if not (round_robin and round_robin.all_are_beaten):
        return []
    sentences = ["There is no best strategy: each is beaten by another."]
    for first, second, third in round_robin.cycles[:1]:
        sentences.append(f"{first} beats {second}, which beats {third}, which beats {first}.")
    mix = [f"{percent(weight, 0)} {label}" for label, weight in round_robin.equilibrium.items()]
    sentences.append(f"None outscores a mix of {listed(mix, 5)}.")
    return [Text(" ".join(sentences), Role.MORE)]


def caveats(summary: SummaryFigures) -> Document:
    """What a reader of the standings must know."""
    blocks: Document = []
    model = summary.model
    if model.ranking and len(model.counted_mixed) < len(model.mixed):
        blocks.append(Text(pieces_of(summary).what_counts, Role.MORE))
    elif not model.all_met_alike:
        blocks.append(
            Text("Not all met the same opponents, so compare scores with care.", Role.MORE)
        )
    blocks += stalemates_in(summary.model.lineups)
    if summary.log_checks.games:
        blocks.append(Text(_assumptions(summary.log_checks)))
    return blocks


def _assumptions(checks: LogChecks) -> str:
    """What was assumed of other programs' logs, whose every wording nobody can foresee."""
    games = counted(checks.games, "game")
    player_1 = "Player 1 is whom the log calls so."
    if checks.starters_assumed:
        some = checks.starters_assumed < checks.games
        where = f", in {checks.starters_assumed:,} of {games}" if some else ""
        player_1 = (
            f"Player 1 is taken to be whoever moved first{where}: no line that could be read says "
            "who started."
        )
    movers = (
        counted(checks.mover_lines, "mover's line") if checks.mover_lines else "no mover's line"
    )
    winners = "no winner's line"
    if checks.winner_lines:
        winners = f"the winner's line in {checks.winner_lines:,} of {games}"
    return (
        f"{player_1} The scores come from the tables; {movers} and {winners} could be checked "
        "against them."
    )


def faulty(summary: SummaryFigures) -> Document:
    return [
        Verbatim(f"Not ranked, for a fault: {label}", why, wraps=True)
        for label, why in summary.faulty.items()
    ]


def ending(summary: SummaryFigures, *advice: str) -> Document:
    lines = [*check(summary), " ".join(filter(None, advice))]
    return [Text(line, Role.NOTE) for line in lines if line]


def checked(games: int, views: Mapping[str, int]) -> list[str]:
    parts = [f"{counted(games, 'game')} on the reference engine"] if games else []
    if total := sum(views.values()):
        parts.append(f"{counted(total, 'choice')} against Python")
    return [f"Checked: {', and '.join(parts)}."] if parts else []


def check(summary: SummaryFigures) -> list[str]:
    said = checked(summary.checked_games, summary.checked_views)
    if summary.games_in_python:
        said.append(
            f"Python played {counted(summary.games_in_python, 'game')} in which compiled code "
            "might have chosen otherwise."
        )
    return said


def replays(summary: SummaryFigures) -> Document:
    """Commands that show the record games, where those have an identity."""
    game = summary.overall.longest_game
    streak = summary.overall.longest_streak
    captions = (
        f"Longest game ({counted(game.value, 'guess', 'guesses')})",
        f"Longest streak ({counted(streak.value, 'match', 'matches')})",
    )
    return [
        Verbatim(caption, _replay(summary, record))
        for caption, record in zip(captions, (game, streak), strict=True)
        if record.seed is not None and record.game is not None
    ]


def reproduce(summary: SummaryFigures) -> Document:
    command = Verbatim(f"These results, with concentration-bench {VERSION}", summary.command)
    return [Heading("Reproduce"), *map(Text, check(summary)), command, *replays(summary)]


def _replay(summary: SummaryFigures, record: Record) -> str:
    table = summary.table.flags
    return replay_command(
        record.seed, table, record.seating, record.game, summary.load_flags, record.result
    )


_MANY_STALEMATES = 0.1


def many_stalemates(shares: Mapping[Seating, float]) -> Document:
    """A word where they are so common that a score means something else.

    `shares` has, for each lineup, the share of its games that end in stalemate.
    """
    many = {lineup: share for lineup, share in shares.items() if share >= _MANY_STALEMATES}
    if not many:
        return []
    most = max(many, key=many.__getitem__)
    of_whom = f" of {versus(most)}" if len(shares) > 1 else ""
    others = " It is common in others too." if len(many) > 1 else ""
    text = (
        f"{percent(many[most], 1)} of the games{of_whom} end in stalemate: all pass, and "
        f"the matches so far decide.{others}"
    )
    return [Text(text, Role.MORE)]


def stalemates_in(lineups: Iterable[Lineup]) -> Document:
    return many_stalemates({one.labels: one.tally.stalemates / one.tally.games for one in lineups})
