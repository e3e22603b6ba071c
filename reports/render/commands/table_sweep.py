"""What a sweep of the table's size says."""

from collections import Counter

from groundwork.labels import sort_key
from groundwork.version import VERSION
from groundwork.wording import bounds, counted, interval, percent
from reports.render import subjects
from reports.render.document import (
    MOST_CURVES,
    Chart,
    Document,
    Heading,
    Role,
    Scale,
    Screen,
    Table,
    Text,
    Verbatim,
    drawing,
    spaced,
    spread,
)
from reports.render.summary import findings
from reports.stats.commands.table_sweep import TableSweepFigures
from reports.stats.inference import Estimate
from reports.stats.summary import SummaryFigures

_MOST_ROWS = 36


def _largest(sweep: TableSweepFigures) -> SummaryFigures:
    """Of those that the curves are of."""
    return [table for table in sweep.tables if table.model.counted or not sweep.ranks][-1]


def _scale(sweep: TableSweepFigures) -> Scale:
    return findings.pieces_of(_largest(sweep)).scale


def _cells(sweep: TableSweepFigures, estimate: Estimate) -> list[str]:
    if _scale(sweep).is_share:
        return [percent(estimate.value), interval(estimate)]
    return [f"{estimate.value:,.2f}", bounds(estimate)]


def _best_on_each(sweep: TableSweepFigures) -> dict[int, str]:
    """By pairs."""
    best = {}
    for table in sweep.tables:
        drawn = (
            label for label in table.model.by_label if table.pairs in sweep.curves.get(label, ())
        )
        if label := next(drawn, None):
            best[table.pairs] = label
    return best


def _extremes(sweep: TableSweepFigures, label: str) -> str:
    curve = sweep.curves[label]
    ends = (end(curve, key=lambda pairs: curve[pairs].value) for end in (min, max))
    least, most = (f"{_cells(sweep, curve[at])[0]} with {counted(at, 'pair')}" for at in ends)
    return f"from {least} to {most}"


def _can_give_verdicts(sweep: TableSweepFigures) -> bool:
    return all(one.is_balanced for table in sweep.tables for one in table.model.counted_mixed)


def _headline(sweep: TableSweepFigures) -> str:
    tables = counted(len(sweep.tables), "table")
    if not sweep.curves:
        return f"These games are of {tables}, and rank no strategy."
    labels = list(sweep.curves)
    is_duel = len(labels) == 2 and len(_largest(sweep).ranking) == 2 and _scale(sweep).is_share
    [(top, times)] = Counter(_best_on_each(sweep).values()).most_common(1)
    if len(labels) > 1 and not sweep.ranks:
        values = [score.value for curve in sweep.curves.values() for score in curve.values()]
        return (
            f"In self-play, Player 1 scores from {percent(min(values))} to {percent(max(values))}."
        )
    if len(labels) > 1 and not is_duel:
        deed = "has the highest score" if _scale(sweep).is_share else "took the fewest guesses"
        return f"{top} {deed} on {times} of {tables}."
    if not _scale(sweep).is_share:
        return f"The guesses of {top} go {_extremes(sweep, top)}."
    if not _can_give_verdicts(sweep):
        return f"{top} scores {_extremes(sweep, top)}."
    above, below = sweep.sides(top)
    tables = counted(len(sweep.curves[top]), "table")
    who = top if sweep.ranks else f"In self-play of {top}, Player 1"
    return (
        f"{who} is shown to be ahead on {above} of {tables}, and behind on {below}. It scores "
        f"{_extremes(sweep, top)}."
    )


def _scope(sweep: TableSweepFigures) -> str:
    largest = sweep.tables[-1]
    games = counted(sum(table.overall.games for table in sweep.tables), "game")
    most = counted(largest.pairs, "pair")
    table = largest.table.in_words.replace(most, f"{sweep.tables[0].pairs} to {most}")
    return f"{games}, {table}" + ("." if sweep.seed is None else f", seed {sweep.seed}.")


def _opening(sweep: TableSweepFigures) -> Document:
    partial = "" if sweep.complete else "PARTIAL, from the games that were finished: "
    blocks: Document = [
        Text(partial + _headline(sweep), Role.ANSWER),
        Text(_scope(sweep), Role.MORE),
    ]
    if not _can_give_verdicts(sweep):
        blocks.append(
            Text("There is no verdict: not every order of seating was played.", Role.MORE)
        )
    return blocks


def _of_one(sweep: TableSweepFigures, label: str) -> Table:
    rows = [[str(pairs), *_cells(sweep, one)] for pairs, one in sweep.curves[label].items()]
    measure = "Score" if _scale(sweep).is_share else "Guesses"
    return Table(f"{_scale(sweep).title}: {label}", ["Pairs", measure, "95% interval"], rows)


def _of_the_best(sweep: TableSweepFigures) -> Table:
    rows = [
        [str(pairs), label, *_cells(sweep, sweep.curves[label][pairs])]
        for pairs, label in _best_on_each(sweep).items()
    ]
    measure = "Score" if _scale(sweep).is_share else "Guesses"
    return Table(_scale(sweep).title, ["Pairs", "Best", measure, "95% interval"], rows, left=(0, 1))


def _totals(sweep: TableSweepFigures) -> Table:
    rows = [
        [
            str(table.pairs),
            f"{table.overall.games:,}",
            f"{table.overall.guesses.lowest:,}",
            f"{table.overall.mean_guesses:,.2f}",
            f"{table.overall.guesses.highest:,}",
            str(table.overall.longest_streak.value),
        ]
        for table in sweep.tables
    ]
    headers = ["Pairs", "Games", "Guesses\nMin", "Guesses\nMean", "Guesses\nMax", "Top\nstreak"]
    return Table("All games", headers, rows)


def _faults(sweep: TableSweepFigures) -> Document:
    first: dict[str, tuple[int, str]] = {}
    for table in reversed(sweep.tables):
        first |= {label: (table.pairs, why) for label, why in table.faulty.items()}
    return [
        Verbatim(f"Left out where it had a fault, first with {pairs} pairs: {label}", why, True)
        for label, (pairs, why) in first.items()
    ]


def on_screen(sweep: TableSweepFigures) -> Screen:
    each = [_of_one(sweep, label) for label in sweep.curves]
    if sweep.tables[0].full:
        return Screen(
            _opening(sweep), [[table] for table in each], [_totals(sweep), *_faults(sweep)]
        )
    if len(each) > 1 and sweep.ranks:
        each = [_of_the_best(sweep)]
    shown = each[: _MOST_ROWS // 6] or [_totals(sweep)]
    brief: list[Document] = [[spaced(table, _MOST_ROWS // len(shown))] for table in shown]
    return Screen(_opening(sweep), brief, [Text("--full shows more.", Role.NOTE), *_faults(sweep)])


def chart(sweep: TableSweepFigures) -> Chart:
    shown, sample = spread(sorted(sweep.curves, key=sort_key), MOST_CURVES, "strategies")
    lines = {label: sweep.curves[label] for label in shown}
    caption = f"{_scale(sweep).title}. The band is the 95% interval.{sample}"
    return Chart(drawing("curves", lines, "Pairs on the table", _scale(sweep)), caption)


def on_paper(sweep: TableSweepFigures) -> Document:
    each = [_of_one(sweep, label) for label in sweep.curves]
    command = Verbatim(f"These results, with concentration-bench {VERSION}", sweep.command)
    return [
        *_opening(sweep),
        *_faults(sweep),
        chart(sweep),
        Heading("Each table"),
        *each,
        _totals(sweep),
        Heading("Reproduce"),
        command,
    ]


def subject(sweep: TableSweepFigures) -> subjects.Subject:
    return subjects.of_summary(_largest(sweep))._replace(scope=_scope(sweep))
