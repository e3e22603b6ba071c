"""Find the best point of a Space: scatter, climb by CMA-ES, then race the finalists."""

import numpy as np

from bench.search.arena import Arena
from bench.search.space import Point, Space

_SCATTER = 0.1
_CLIMB = 0.6
_FINAL = 0.3
_LEAST_GAMES = 16  # for a candidate in a seating
_OVERHANG = 0.15  # points beyond a range stand for its end, where the best value often is
_NEGLIGIBLE = 0.001


def search(space: Space, arena: Arena, games: int, seed: int) -> list[Point]:
    """The finalists, best first."""
    affordable = games / arena.seatings / _LEAST_GAMES
    if points := space.every_point(int(min(256, affordable / 4))):
        return arena.race(points, games, 2)
    generator = np.random.default_rng(seed)
    dimensions = len(space.axes)
    scattered = int(max(2, min(32 + 24 * dimensions, _SCATTER * affordable)))
    strata = generator.permuted(np.tile(np.arange(scattered), (dimensions, 1)), axis=1).T
    points = [
        space.point_at(shares) for shares in (strata + generator.random(strata.shape)) / scattered
    ]
    start = arena.race(points, _SCATTER * games, 8)[0]
    if not arena.is_sound(start):
        return []
    means = _climb(space, arena, start, _CLIMB * games, int(generator.integers(2**31)))
    finalists = [means[-1], *space.neighbours(means[-1]), *means[-6:], *arena.most_promising()[:8]]
    finalists = [space.rounded(point, digits) for point in finalists for digits in (1, 2)]
    most = int(max(2, _FINAL * affordable / 2))
    ranked = arena.race(list(dict.fromkeys(finalists))[:most], (games - arena.spent) * 0.7, 2)
    return [_shortest(space, arena, ranked[0], games - arena.spent), *ranked]


def _climb(space: Space, arena: Arena, start: Point, games: float, seed: int) -> list[Point]:
    """The mean of each generation. Later ones get more games, as their differences are smaller."""
    from cmaes import CMAwM  # it imports scipy, where that is installed

    population = min(12 + 3 * len(space.axes), 48)
    generations = int(
        min(24 + 4 * len(space.axes), games / population / arena.seatings / _LEAST_GAMES)
    )
    steps = np.array([1 / (axis.choices - 1) if axis.discrete else 0 for axis in space.axes])
    bounds = np.array([(0, 1) if step else (-_OVERHANG, 1 + _OVERHANG) for step in steps], float)
    optimiser = CMAwM(
        np.array(space.shares_of(start)), 0.25, bounds, steps, seed=seed, population_size=population
    )
    means = [start]
    weights = np.geomspace(1, 8, generations)
    for share in weights / weights.sum():
        asked = [optimiser.ask() for _ in range(population)]
        points = [space.point_at(shares) for shares, _ in asked]
        ranked = arena.race(points, share * games, population // 2)
        optimiser.tell(
            [(raw, ranked.index(point)) for (_, raw), point in zip(asked, points, strict=True)]
        )
        means.append(space.point_at(optimiser.mean))
    return means


def _shortest(space: Space, arena: Arena, best: Point, games: int) -> Point:
    """Drop a value's last digit wherever that costs next to nothing."""
    rounded = space.rounded(best, 1)
    digits = [index for index, value in enumerate(rounded) if value != best[index]]
    if not digits or games < 2 * len(digits) * arena.seatings * _LEAST_GAMES:
        return best
    arena.play([best], games / (len(digits) + 1))
    least = arena.merit(best).value - _NEGLIGIBLE
    for index in digits:
        shorter = (*best[:index], rounded[index], *best[index + 1 :])
        arena.play([shorter], games / (len(digits) + 1))
        best = shorter if arena.merit(shorter).value >= least else best
    return best
