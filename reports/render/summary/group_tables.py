"""The tables of a summary of three or more players."""

from collections.abc import Mapping, Sequence

from groundwork.labels import player_name, sort_key, versus
from groundwork.wording import bounds, percent
from reports.render.document import Table
from reports.render.summary.group_findings import fair_share
from reports.render.summary.tables import estimated
from reports.stats.standings.group import Rivalry, Share
from reports.stats.summary import SummaryFigures

_SHARE_HEADERS = ("Score", "95% interval", "Matches")


def _cells(summary: SummaryFigures, share: Share) -> list[str]:
    return [*estimated(summary, share.score), f"{share.mean_matches:.2f}"]


def challengers(summary: SummaryFigures) -> list[str]:
    """The ranked labels in the order of a sweep, without a common opponent."""
    group = summary.group
    labels = [label for label in group.standings if label != group.common_opponent]
    return sorted(labels, key=sort_key)


def standings(summary: SummaryFigures) -> Table:
    rows = [
        [label, *_cells(summary, share), f"{share.games:,}"]
        for label, share in summary.group.standings.items()
    ]
    return Table(f"Standings ({fair_share(summary)})", ["Strategy", *_SHARE_HEADERS, "Games"], rows)


def gauntlet(summary: SummaryFigures, opponent: str) -> Table:
    group = summary.group
    better = {rivalry.opponent_of(opponent): rivalry.better for rivalry in group.rivalries}
    rows = []
    for label in challengers(summary):
        word = {label: "better", opponent: "worse", None: "not shown"}[better[label]]
        rows.append([label, *_cells(summary, group.standings[label]), word])
    title = f"Against {group.players - 1} copies of {opponent} ({fair_share(summary)})"
    return Table(title, ["Strategy", *_SHARE_HEADERS, "Verdict"], rows, left=(0, 4))


def rivalry_lines(
    summary: SummaryFigures, rivalries: Sequence[Rivalry], names: Mapping[str, str]
) -> Table:
    """A line for each two strategies, the leader first. `names` stand for long labels."""
    decimals = summary.decimals
    rows = []
    for rivalry in rivalries:
        labels = rivalry.leader, rivalry.opponent_of(rivalry.leader)
        lead, low, high = (100 * value for value in rivalry.lead)
        better = "yes" if rivalry.better else "-" if rivalry.p_value is None else "not shown"
        rows.append(
            [
                versus(tuple(names.get(label, label) for label in labels)),
                f"{lead:.{decimals}f}",
                bounds((lead, low, high), decimals, " to "),
                better,
            ]
        )
    headers = ["A v B", "A's lead", "95% interval", "A better?"]
    return Table("Leads at the same table, in points of score", headers, rows, left=(0, 3))


def seats(summary: SummaryFigures) -> Table:
    group = summary.group
    names = [player_name(seat) for seat in range(group.players)]
    title = "Score by seat"
    if len(summary.tallies) == 1 and group.contests:
        [seating] = summary.tallies
        names = [f"{name} ({label})" for name, label in zip(names, seating, strict=True)]
    elif group.contests:
        title += ", with skill averaged out" if group.skill_cancels else ", skill included"
    rows = [[name, *_cells(summary, share)] for name, share in zip(names, group.seats, strict=True)]
    return Table(title, ["Seat", *_SHARE_HEADERS], rows)


def self_play(summary: SummaryFigures) -> Table:
    lineups = {lineup.labels[0]: lineup for lineup in summary.group.self_play}
    rows = []
    for label in sorted(lineups, key=sort_key):
        tally = lineups[label].tally
        scores = [percent(score, 1) for score in tally.scores]
        rows.append([label, *scores, f"{tally.mean_guesses:,.1f}"])
    score_headers = [f"Score\nP{seat + 1}" for seat in range(summary.players)]
    return Table("Self-play", ["Strategy", *score_headers, "Guesses"], rows)


def lineups(summary: SummaryFigures) -> Table:
    """Each member's score, in the order in which the lineup names them."""
    rows = []
    for lineup in summary.group.contests:
        scores = {label: percent(lineup.score_of(label).value, 1) for label in lineup.copies}
        by_member = [scores[label] for label in lineup.labels]
        rows.append([versus(lineup.labels), *by_member, f"{lineup.tally.mean_guesses:,.1f}"])
    letters = "ABCDEF"[: summary.players]
    headers = [versus(tuple(letters)), *(f"Score\n{letter}" for letter in letters), "Guesses"]
    return Table("Each lineup, over its orders of seating", headers, rows)
