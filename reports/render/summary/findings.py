"""What a summary shows, in sentences."""

from collections.abc import Mapping

from groundwork.command_lines import replay_command
from groundwork.version import VERSION
from groundwork.wording import bounds, counted, interval, lineup_noun, listed, percent
from reports.render.document import Document, Heading, Role, Text, Verbatim
from reports.render.summary import stalemates
from reports.stats.inference import ERROR_RATE, most_wins_within_chance, p_value
from reports.stats.log_checks import LogChecks
from reports.stats.standings.two import Pairing
from reports.stats.summary import SummaryFigures, most_wins
from reports.stats.tally import Record

METHOD = (
    "A score counts a tie as half a win. Intervals are 95%. Verdicts average the two seatings, "
    "and together have at most a 5% chance of any false alarm."
)


def verdict(pairing: Pairing) -> str:
    if pairing.mirror:
        return "self-play"
    if not pairing.balanced:
        return "no verdict from one seating"
    return f"{pairing.better} is better" if pairing.better else "no difference shown"


def headline(summary: SummaryFigures) -> str:
    """The answer, in a sentence or two."""
    rivalries = summary.rivalries
    if not rivalries and not all(pairing.mirror for pairing in summary.head_to_head):
        return "There are no standings: every strategy that met another had a fault."
    if not rivalries:
        return _who_won_most(summary)
    if len(rivalries) == 1:
        return _duel(rivalries[0], summary.decimals)
    if not any(pairing.balanced for pairing in rivalries):
        return (
            f"{summary.ranking[0].strategy} has the highest score, but there is no verdict: "
            "the seats never changed, and going first can look like skill."
        )
    if summary.common_opponent:
        return _gauntlet(summary.common_opponent, rivalries, summary.decimals)
    if not any(pairing.better for pairing in rivalries):
        return f"No difference is shown among these {len(summary.ranking)} strategies."
    return _round_robin(summary, rivalries)


def answer(summary: SummaryFigures, text: str) -> Text:
    if not summary.complete:
        text = f"PARTIAL, from the games that were finished: {text}"
    return Text(text, Role.ANSWER)


def seats_within_chance(summary: SummaryFigures) -> bool:
    """Whether the seat that won most games may have done so by luck."""
    if summary.players != 2:
        return summary.players > 2 and most_wins_within_chance(summary.overall.wins)
    score = summary.p1_score
    level = score is None or score.low <= 0.5 <= score.high
    return level and p_value([summary.overall.outcomes]) > ERROR_RATE


def _who_won_most(summary: SummaryFigures) -> str:
    wins, ties, losses = summary.overall.outcomes
    winner = most_wins(summary.overall, ("Player 1", "Player 2"))
    setting = ""
    if summary.head_to_head:
        setting = f" in self-play of {listed([pairing.a for pairing in summary.head_to_head], 2)}"
    if winner == "tie":
        return f"The players tied{setting}: each won {counted(wins, 'game')}, with {ties:,} tied."
    count = f"{counted(max(wins, losses), 'game')} to {min(wins, losses):,}, with {ties:,} tied"
    if seats_within_chance(summary):
        return (
            f"Neither player is shown to be ahead{setting}. {winner} won most, {count}, which is "
            f"within chance."
        )
    return f"{winner} won most{setting}: {count}."


def _duel(pairing: Pairing, decimals: int) -> str:
    leader = pairing.leader
    other = pairing.opponent_of(leader)
    score = pairing.score_of(leader)
    scores = f"scores {percent(score.value, decimals)} (95% interval {interval(score, decimals)})"
    if pairing.better:
        return f"{leader} beats {other}: it {scores}."
    if pairing.balanced:
        return f"No difference is shown between {pairing.a} and {pairing.b}: {leader} {scores}."
    [(first, _)] = pairing.seatings
    return (
        f"{leader} {scores} against {other}. There is no verdict, as {first} always went first, "
        "and that can look like skill."
    )


def _gauntlet(opponent: str, rivalries: list[Pairing], decimals: int) -> str:
    worse = sum(pairing.better == opponent for pairing in rivalries)
    unclear = sum(pairing.better is None for pairing in rivalries)
    best = min(rivalries, key=lambda pairing: pairing.score_of(opponent).value)
    label = best.opponent_of(opponent)
    highest = f" {label} scores highest, {percent(best.score_of(label).value, decimals)}."
    return (
        f"Of {len(rivalries)} strategies against {opponent}: "
        f"{len(rivalries) - worse - unclear} better, {worse} worse, {unclear} with no difference "
        f"shown.{highest if unclear < len(rivalries) else ''}"
    )


def _round_robin(summary: SummaryFigures, rivalries: list[Pairing]) -> str:
    top = summary.ranking[0].strategy
    own = [pairing for pairing in rivalries if top in (pairing.a, pairing.b)]
    beaten = sum(pairing.better == top for pairing in own)
    if beaten == len(own) >= len(summary.ranking) - 1:
        return f"{top} is the strongest: it beats each of the other {beaten} strategies."
    text = f"{top} has the highest score, and beats {beaten} of {counted(len(own), 'opponent')}."
    if level := [pairing.opponent_of(top) for pairing in own if pairing.better is None]:
        text += f" No difference is shown from {listed(level)}."
    if stronger := [pairing.better for pairing in own if pairing.better and pairing.better != top]:
        text += f" It loses to {listed(stronger)}."
    return text


def scope(summary: SummaryFigures) -> str:
    """How many games, on what table, from which seed."""
    games = counted(summary.overall.games, "game")
    lineups = len(summary.group.named if summary.players > 2 else summary.head_to_head)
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
    return [answer(summary, headline(summary)), Text(scope(summary), Role.MORE), *caveats(summary)]


def caveats(summary: SummaryFigures) -> Document:
    """What a reader of the standings must know."""
    blocks: Document = []
    rivalries = [pairing for pairing in summary.head_to_head if not pairing.mirror]
    strategies = len(summary.ranking)
    if len(summary.rivalries) < len(rivalries) and summary.ranking:
        blocks.append(
            Text("Standings count only opponents that all the ranked have met.", Role.MORE)
        )
    elif not summary.common_opponent and 1 < len(rivalries) < strategies * (strategies - 1) / 2:
        blocks.append(
            Text("Not all met the same opponents, so compare scores with care.", Role.MORE)
        )
    blocks += stalemates.in_games(summary.tallies)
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


def seat_advantage(summary: SummaryFigures) -> str:
    score = summary.p1_score
    decimals = summary.decimals
    if score is None:
        return "Player 1's advantage cannot be told from skill: the seats never changed."
    effect = "helps" if score.low > 0.5 else "hurts" if score.high < 0.5 else "shows no effect"
    return (
        f"Going first {effect}: with skill averaged out, Player 1 scores "
        f"{percent(score.value, decimals)} (95% interval {interval(score, decimals)})."
    )


def mean_margin(summary: SummaryFigures, pairing: Pairing, names: tuple[str, str]) -> str:
    """From the side that is ahead. `names` are those of `a` and `b`."""
    margin = summary.margin_in(pairing)
    name = names[margin.value < 0]
    ahead = margin.negated() if margin.value < 0 else margin
    return (
        f"Mean margin of {name}: {ahead.value:.2f} matches "
        f"(95% interval {bounds(ahead, between=' to ')})."
    )


def views_checked(views: Mapping[str, int]) -> list[str]:
    if not (total := sum(views.values())):
        return []
    return [
        f"Checked: the compiled code of {listed(list(views), 2)} chose as its Python does, in "
        f"{counted(total, 'situation')} from these games."
    ]


def check(summary: SummaryFigures) -> list[str]:
    said = []
    if summary.checked_games:
        said.append(
            f"Checked: the slow reference engine replayed {summary.checked_games} of these games, "
            "with the same results."
        )
    if summary.games_in_python:
        said.append(
            f"Python played {counted(summary.games_in_python, 'game')} in which compiled code "
            "might have chosen otherwise."
        )
    return said + views_checked(summary.checked_views)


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
