"""Who is better than whom: one model, and an estimator for each number of players."""

from groundwork.rules import Rules
from reports.stats.standings.alone import Alone
from reports.stats.standings.group import Group
from reports.stats.standings.model import Estimator
from reports.stats.standings.two import TwoPlayers


def estimator_for(rules: Rules) -> Estimator:
    estimators: dict[int, type[Estimator]] = {1: Alone, 2: TwoPlayers}
    return estimators.get(rules.players, Group)(rules)
