"""All that a fit says of one player."""

from collections.abc import Callable, Sequence

import numpy as np

from bench.fitting import curves
from bench.fitting.both_models import fit_both
from bench.fitting.evidence import Evidence, Fitted, Mapper
from bench.fitting.likelihood import Records
from bench.fitting.minds import LONGEST_LAG
from bench.fitting.models import Floats, indifference
from bench.fitting.steps import steps_of
from groundwork.wording import number
from reports.flips import SeenGame
from reports.stats.commands.fits import Capacity, Finding, PlayerFit
from reports.stats.inference import Estimate
from strategies.builtin.simple import MEMORY, RANDOM, RANDOM_THEN_MEMORY, UNSEEN_FIRST

STAGES = 2
_CURVE_IS_BETTER = 15
"""By chance, its eight more parameters add so much to the log likelihood once in 5,000 times."""
_MISFIT = 0.03
"""How far outside the band of a better curve a model must lie, to be set aside."""
_STRATEGIES = {
    (True, True): MEMORY,
    (True, False): UNSEEN_FIRST,
    (False, True): RANDOM_THEN_MEMORY,
    (False, False): RANDOM,
}
"""By whether most first cards follow memory, and whether most second cards do."""


def estimate(
    player: str, games: Sequence[SeenGame], mapper: Mapper, end_stage: Callable[[], None]
) -> PlayerFit:
    evidence = Evidence(steps_of(player, games), mapper)
    both = fit_both(evidence, max(game.most_shown for game in games))
    end_stage()
    finding, best = both.verdict()
    longest_game = max(len(game.guesses) for game in games)
    lags = range(1, min(longest_game, LONGEST_LAG + 1))
    unknown = PlayerFit(
        player=player,
        games=len(games),
        guesses=sum(game.guesses_by(player) for game in games),
        finding=finding,
        capacity=Capacity(0, 0, None),
        forget=Estimate(1.0, 0.0, 1.0),
        lapses=1.0,
        held=0.0,
        spec=(UNSEEN_FIRST if best.model["forgotten"][0] < 0.1 else RANDOM).name,
        recall=dict.fromkeys(lags, Estimate(0.0, 0.0, 1.0)),
        modelled={},
    )
    if finding is Finding.NO_SIGN:
        end_stage()
        return unknown

    hazards = curves.hazards_of(evidence, best)
    modelled = np.cumprod(1 - hazards).tolist()
    curve = curves.fit_curve(evidence, best.habits, hazards)
    recall = curves.chances_with_band(curve)
    lapses = _lapses(evidence, best)
    forget = both.forget()
    if finding in (Finding.PERFECT, Finding.TOO_LITTLE):
        forget = Estimate(0.0, 0.0, forget.high)
        setting = ""
    elif best is both.forgetting:
        setting = f":forget={number(float(f'{forget.value:.3g}'))}"
    else:
        setting = f":capacity={best.recall.capacity}"
    if curve.score > best.score + _CURVE_IS_BETTER and _lies_outside(modelled, recall):
        finding = Finding.NEITHER
    strategy = _STRATEGIES[lapses[0] < 0.5, lapses[1] < 0.5]
    end_stage()
    return unknown._replace(
        finding=finding,
        capacity=both.capacity(),
        forget=forget,
        lapses=sum(lapses) / 2,
        held=curves.mean_held(evidence, best),
        spec=strategy.name + ("" if strategy is RANDOM else setting),
        recall=dict(zip(lags, recall, strict=False)),
        modelled=dict(zip(lags, modelled, strict=False)),
    )


def _lapses(evidence: Evidence, fitted: Fitted) -> list[float]:
    """Their shares of the first cards, and of the second."""

    def lapsed(outcomes: Records, _: Records) -> Floats:
        counts: Floats = outcomes["lapsed"][0].sum(axis=0)
        return counts

    choices = sum(int(steps["is_choice"].sum()) for steps in evidence.pieces)
    shares = evidence.total(fitted.model, lapsed) / choices
    return list((shares + (1 - shares) * indifference(fitted.model)).tolist())


def _lies_outside(modelled: Sequence[float], band: Sequence[Estimate]) -> bool:
    pairs = zip(modelled, band, strict=False)
    return any(not low - _MISFIT < chance < high + _MISFIT for chance, (_, low, high) in pairs)
