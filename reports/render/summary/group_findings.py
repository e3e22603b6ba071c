"""What the games of three or more players show, in sentences."""

from groundwork.labels import player_name
from groundwork.wording import counted, interval, listed, percent
from reports.render.document import Document, Role, Text
from reports.render.summary import findings, stalemates
from reports.stats.inference import Estimate
from reports.stats.standings.group import Group
from reports.stats.summary import SummaryFigures

SCORE = "Those with the most matches share a score of 1."
METHOD = (
    f"{SCORE} Intervals are 95%. A verdict compares two strategies in the games that both played, "
    "over every order of seating. Together they have at most a 5% chance of any false alarm."
)


def fair_share(summary: SummaryFigures) -> str:
    return f"a fair share is {percent(summary.group.fair_share, summary.decimals)}"


def _scores(summary: SummaryFigures, score: Estimate) -> str:
    decimals = summary.decimals
    return f"scores {percent(score.value, decimals)} (95% interval {interval(score, decimals)})"


def headline(summary: SummaryFigures) -> str:
    """The answer, in a sentence or two."""
    group = summary.group
    if not group.contests and not all(lineup.is_self_play for lineup in group.named):
        return "There are no standings: every lineup has a strategy that had a fault."
    if not group.contests:
        return seat_advantage(summary)
    top = next(iter(group.standings))
    scores = f"{_scores(summary, group.standings[top].score)}, where {fair_share(summary)}"
    if all(rivalry.p_value is None for rivalry in group.rivalries):
        return f"{top} {scores}. There is no verdict: {_why_no_verdict(group)}."
    if group.common_opponent:
        return _gauntlet(summary, group.common_opponent)
    if not any(rivalry.better for rivalry in group.rivalries):
        return f"No difference is shown among these {len(group.standings)} strategies."
    return _round_robin(group, top, scores)


def _why_no_verdict(group: Group) -> str:
    lineup = group.contests[0]
    played = len(lineup.seatings)
    if played == 1:
        return "the seats never changed, and a good seat can look like skill"
    return f"only {played} of the {lineup.orders} orders of seating were played"


def _gauntlet(summary: SummaryFigures, opponent: str) -> str:
    group = summary.group
    rivalries = group.rivalries
    worse = sum(rivalry.better == opponent for rivalry in rivalries)
    unclear = sum(rivalry.better is None for rivalry in rivalries)
    text = (
        f"Of {len(rivalries)} strategies, each against {group.players - 1} copies of {opponent}: "
        f"{len(rivalries) - worse - unclear} better, {worse} worse, {unclear} with no difference "
        "shown."
    )
    if unclear == len(rivalries):
        return text
    best = next(label for label in group.standings if label != opponent)
    score = percent(group.standings[best].score.value, summary.decimals)
    return f"{text} {best} scores highest, {score}, where {fair_share(summary)}."


def _round_robin(group: Group, top: str, scores: str) -> str:
    own = [rivalry for rivalry in group.rivalries if top in (rivalry.a, rivalry.b)]
    beaten = [rivalry.opponent_of(top) for rivalry in own if rivalry.better == top]
    if len(beaten) == len(group.standings) - 1:
        others = beaten[0] if len(beaten) == 1 else f"each of the other {len(beaten)} strategies"
        return f"{top} is the strongest: it beats {others}. It {scores}."
    text = f"{top} leads: it {scores}. It beats {len(beaten)} of {counted(len(own), 'opponent')}."
    if level := [rivalry.opponent_of(top) for rivalry in own if rivalry.better is None]:
        text += f" No difference is shown from {listed(level)}."
    if stronger := [one.opponent_of(top) for one in own if one.better not in (None, top)]:
        text += f" It loses to {listed(stronger)}."
    return text


def seat_advantage(summary: SummaryFigures) -> str:
    group = summary.group
    if not group.skill_cancels:
        return "The seats cannot be told from skill, as not every order of seating was played."
    setting = "With skill averaged out,"
    if not group.named:
        setting = "In these games,"
    elif all(lineup.is_self_play for lineup in group.named):
        setting = f"In self-play of {listed([lineup.labels[0] for lineup in group.named], 2)},"
    best, runner_up, *_, worst = group.seats_best_first
    if not group.seats_differ(best, worst):
        return f"{setting} no seat is shown to be better than another."
    most, least = (
        percent(group.seats[seat].score.value, summary.decimals) for seat in (best, worst)
    )
    text = (
        f"{setting} {player_name(best)} scores most, {most}, and {player_name(worst)} least, "
        f"{least}, where {fair_share(summary)}."
    )
    if not group.seats_differ(best, runner_up):
        text += f" The lead over {player_name(runner_up)} is within chance."
    return text


def opening(summary: SummaryFigures) -> Document:
    """The verdict, what it rests on, and what a reader of the standings must know."""
    group = summary.group
    notes = [findings.scope(summary)]
    if group.contests and len(group.contests) < sum(not one.is_self_play for one in group.named):
        notes.append("Standings count only lineups in which no strategy had a fault.")
    if not group.all_met_alike:
        notes.append("Not all met the same opponents, so compare scores with care.")
    answer = findings.answer(summary, headline(summary))
    more = [Text(note, Role.MORE) for note in notes]
    return [answer, *more, *stalemates.in_games(summary.tallies)]
