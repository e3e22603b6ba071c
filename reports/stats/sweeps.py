"""Find the parameters that a run swept, from its labels."""

from collections import defaultdict
from typing import NamedTuple

from reports.labels import split_label
from reports.stats.inference import Estimate
from reports.stats.summary import SummaryFigures


class Sweep(NamedTuple):
    """`curves` has, for each setting of the other parameters, a score at each value of `key`."""

    strategy: str
    key: str
    curves: dict[str, dict[float, Estimate]]


def find_sweeps(summary: SummaryFigures) -> list[Sweep]:
    groups: dict[tuple[str, str], dict[str, dict[float, Estimate]]] = defaultdict(dict)
    for standing in summary.ranking:
        label, score = standing.strategy, standing.score
        if label == summary.common_opponent:
            score = Estimate(0.5, 0.5, 0.5)  # its standing is against the others, not itself
        name, parameters = split_label(label)[0], summary.parameters(label)
        for key, value in parameters.items():
            rest = sorted(
                (k, v) for k, v in parameters.items() if k != key and (k, v) != ("forget", 0)
            )
            others = ",".join(f"{other}={setting:g}" for other, setting in rest)
            groups[name, key].setdefault(others, {})[value] = score
    sweeps = []
    for (name, key), curves in sorted(groups.items()):
        swept = {
            others: dict(sorted(points.items()))
            for others, points in sorted(
                curves.items(), key=lambda item: split_label(f":{item[0]}")
            )
            if len(points) > 1
        }
        if swept:
            sweeps.append(Sweep(name, key, swept))
    return sweeps
