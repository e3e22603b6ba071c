"""Find the parameters that a run swept, from its labels."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from groundwork.labels import Seating, name_in, split_label
from groundwork.wording import number
from reports.stats.inference import Estimate
from reports.stats.summary import SummaryFigures
from reports.stats.tally import Tallies


class Sweep(NamedTuple):
    """`curves` has, for each setting of the other parameters, a score at each value of `key`."""

    strategy: str
    key: str
    curves: dict[str, dict[float, Estimate]]


class Grid(NamedTuple):
    """A score at each pair of values of two parameters."""

    strategy: str
    keys: tuple[str, str]
    scores: dict[tuple[float, float], Estimate]


def _varied(summary: SummaryFigures, labels: Iterable[str]) -> dict[str, list[str]]:
    """By name, the keys that have several values."""
    values: dict[tuple[str, str], set[float]] = defaultdict(set)
    for label in labels:
        for key, value in summary.parameters(label).items():
            values[name_in(label), key].add(value)
    varied = defaultdict(list)
    for (name, key), found in sorted(values.items()):
        if len(found) > 1:
            varied[name].append(key)
    return varied


def _spelled_out(summary: SummaryFigures, labels: Collection[str]) -> dict[str, str]:
    """New names for the labels that leave out a swept value, because it is the default."""
    varied = _varied(summary, labels)
    spelled = {}
    for label in labels:
        name, settings = split_label(label)
        known = summary.parameters(label)
        shown = {key: known[key] for key in varied[name] if key in known} | dict(settings)
        text = ",".join(f"{key}={number(value)}" for key, value in sorted(shown.items()))
        if len(shown) > len(settings):
            spelled[label] = f"{name}:{text}"
    return spelled


def with_swept_values(summary: SummaryFigures) -> SummaryFigures:
    """The same figures, under labels that show every swept value. Two strategies are no sweep."""
    labels = summary.labels
    if len(labels) <= 2:
        return summary
    names = _spelled_out(summary, labels - {summary.model.common_opponent, *summary.model.pool})
    stay_distinct = len({names.get(label, label) for label in labels}) == len(labels)
    if not (names and stay_distinct):
        return summary

    def renamed(seating: Seating) -> Seating:
        return tuple(names.get(label, label) for label in seating)

    return dataclasses.replace(
        summary,
        tallies=Tallies((renamed(seating), tally) for seating, tally in summary.tallies.items()),
        exact={renamed(seating): exact for seating, exact in summary.exact.items()},
        faulty={names.get(label, label): why for label, why in summary.faulty.items()},
    )


def _scores(summary: SummaryFigures) -> Mapping[str, Estimate]:
    """Each label's standing. In self-play it is Player 1's score."""
    model = summary.model
    if not model.counted:
        scores = {one.labels[0]: model.estimator.p1_score([one]) for one in model.self_play}
        return {label: score for label, score in scores.items() if score}
    estimates = {label: standing.estimate for label, standing in model.by_label.items()}
    if model.pool:
        return {label: estimates[label] for label in model.challengers}
    if model.common_opponent and (share := model.estimator.fair_share):
        estimates[model.common_opponent] = Estimate(share, share, share)  # against itself
    return estimates


def find_sweeps(
    summary: SummaryFigures, scores: Mapping[str, Estimate] | None = None
) -> list[Sweep]:
    groups: dict[tuple[str, str], dict[str, dict[float, Estimate]]] = defaultdict(dict)
    scores = scores or _scores(summary)
    varied = _varied(summary, scores)
    for label, score in scores.items():
        name = name_in(label)
        parameters = summary.parameters(label)
        for key, value in parameters.items():
            others = ",".join(
                f"{other}={number(setting)}"
                for other, setting in sorted(parameters.items())
                if other != key
                and (setting or other in varied[name] or other not in ("forget", "slip"))
            )
            groups[name, key].setdefault(others, {})[value] = score
    sweeps = []
    for (name, key), curves in sorted(groups.items()):
        in_order = sorted(curves, key=lambda others: split_label(f":{others}"))
        swept = {
            curve: dict(sorted(curves[curve].items()))
            for curve in in_order
            if len(curves[curve]) > 1
        }
        if swept:
            sweeps.append(Sweep(name, key, swept))
    return sweeps


def find_grids(summary: SummaryFigures) -> list[Grid]:
    """The strategies of which just two parameters were swept together."""
    scores = _scores(summary)
    grids = []
    for name, keys in _varied(summary, scores.keys() - {summary.model.common_opponent}).items():
        own = {label: summary.parameters(label) for label in scores if name_in(label) == name}
        cells = {
            (values[keys[0]], values[keys[-1]]): scores[label]
            for label, values in own.items()
            if set(keys) <= values.keys()
        }
        if len(keys) == 2 and len(cells) >= 4:
            grids.append(Grid(name, (keys[0], keys[1]), cells))
    return grids
