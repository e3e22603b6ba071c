"""What `tune` says."""

from groundwork.wording import bounds, counted, interval, listed, number, percent
from reports.render.document import Chart, Document, Role, Screen, Table, Text, Verbatim, drawing
from reports.render.summary.findings import checked
from reports.stats.commands.searches import TuningFigures
from reports.stats.inference import Estimate

_MOST_FAULTS = 3


def search_chart(tuning: TuningFigures) -> Chart:
    tried = tuning.candidates
    values = {key: [candidate.params[key] for candidate in tried] for key in tuning.params}
    varied = {key: series for key, series in values.items() if len(set(series)) > 1}
    scores = [candidate.score for candidate in tried]
    draw = drawing(
        "search", scores, varied or values, tuning.params, tuning.estimate, tuning.is_alone
    )
    caption = (
        "A dot for each candidate. Those that played few games scatter by chance. The star is the "
        "best one in fresh games, with its 95% interval."
    )
    return Chart(draw, caption)


def _achieves(tuning: TuningFigures, estimate: Estimate) -> str:
    if tuning.is_alone:
        return f"needs {estimate.value:,.2f} guesses on average (95% interval {bounds(estimate)})"
    return f"scores {percent(estimate.value)} (95% interval {interval(estimate)})"


def _company(tuning: TuningFigures) -> str:
    if tuning.is_alone:
        return ""
    if tuning.players == 2:
        return f" against {listed(tuning.against)}"
    return (
        f" against {tuning.players - 1} copies of {listed(tuning.against)}, where a fair share is "
        f"{percent(1 / tuning.players)}"
    )


def _cautions(tuning: TuningFigures) -> Document:
    cautions = []
    if tuning.defaults and tuning.defaults_do_better:
        label, estimate = tuning.defaults
        cautions.append(
            f"The defaults do better: {label} {_achieves(tuning, estimate)}. Search ranges that "
            "include them."
        )
    if tuning.candidates_differ and tuning.on_edge:
        cautions.append(
            f"The best lies on the edge of the range of {listed(tuning.on_edge)}, so a wider range "
            "may hold a better value."
        )
    return [Text(caution, Role.MORE) for caution in cautions]


def describe_tuning(tuning: TuningFigures) -> Screen:
    lead = "Best found:"
    if len(tuning.candidates) > 1 and not tuning.candidates_differ:
        lead = (
            "No candidate is shown to differ from another: try other ranges, or a larger --budget. "
            "One of them is"
        )
    found = f"{lead} {tuning.best}. It {_achieves(tuning, tuning.estimate)}{_company(tuning)}."
    scope = (
        f"The {'mean' if tuning.is_alone else 'score'} is from "
        f"{counted(tuning.fresh_games, 'game')} that the search never saw. In all: "
        f"{counted(len(tuning.candidates), 'candidate')}, {counted(tuning.games, 'game')}, "
        f"{tuning.table.in_words}, seed {tuning.seed}."
    )
    faults = [
        Verbatim(f"Left out for a fault: {label}", why) for label, why in tuning.faulty.items()
    ]
    others = [Text(f"In all, {len(faults):,} candidates had a fault; --json lists them.")]
    answer = [
        Text(found if tuning.complete else f"PARTIAL: interrupted. {found}", Role.ANSWER),
        *_cautions(tuning),
        Text(scope, Role.MORE),
    ]
    settings = [[key, number(value)] for key, value in tuning.params.items()]
    results: Document = [Table("Settings", ["", ""], settings), search_chart(tuning)]
    details: Document = [
        Verbatim("To confirm it (another seed plays other games)", tuning.command),
        *faults[:_MOST_FAULTS],
        *(others if faults[_MOST_FAULTS:] else []),
        *(Text(sentence, Role.NOTE) for sentence in checked(0, tuning.checked_views)),
    ]
    return Screen(answer, [results], details)
