"""Compiled code must mean what Python makes of it. Each expression's value steers the play."""

import random

import pytest

import bench
from bench.game.rules import Rules
from bench.kernel.engine import Kernel
from strategies import Spec, Strategy, load_strategies
from tests.helpers import write

PRELUDE = """
import bisect, functools, math
from collections import namedtuple
import numpy as np
from strategies import *

LIST, PAIR, NAMES = [3, 5, 2, 4], (1, 2.5), {0: 7, 2: 1.5, 9: -4}
BYTES, GRID = np.array([200, 100, 7, 255], np.uint8), np.arange(12).reshape(3, 4)
SINGLE, BIG_ENDIAN = np.array([0.1, 0.7, 1 / 3], np.float32), np.array([1, 256, 3], ">i4")
Point = namedtuple("Point", "x y")

def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def first_even(items):
    for item in items:
        if item % 2 == 0:
            break
    else:
        return -1
    return item

def aliased(a):
    one = [a, 1]
    two = one
    two += [4]
    two[0] += 1
    return sum(one) + len(one)

def counted(cards):
    rows = {}
    for card in each(cards):
        rows[position(card) // 3] = rows.get(position(card) // 3, 0) + 1
    return max(rows.values(), default=0)

def changed(a, c):
    grid, table = np.zeros((2, 3)), {n: n * a for n in range(c + 1)}
    grid[1, c % 3] += (twice := 2 * c) + twice
    np.asarray(grid)[0][0] = table.setdefault(9, 4)
    del table[0]
    return grid.sum() + grid.argmax() + np.zeros_like(grid).size + table.pop(2, -1) + len(table)

def guarded(a):
    try:
        return 12 // (a + 1)
    except ZeroDivisionError:
        return 0

def first(view, how):
    return view.pairs or view.unseen

def steer(view, value):
    if isinstance(value, (float, np.floating)):
        value = int(float(value) % 1 * 2**52) + int(float(value) // 1 % 1000)
    turn = int(value) % 1009 % count(view.table)
    return view.match or view.table >> turn << turn

def second(view, how):
    a, b, c, x = view.my_score, view.their_score - 2, count(view.unseen), view.coin
"""
FEATURES = {
    "numbers": """
        2 ** -a; (b - 9) ** 3; c ** a; b // 3; b % -3; -c // 4; divmod(b, 2)[1]; x // 0.3; -x % 0.3
        round(c / 2); round(x * 100, 1); round(-2.5 + a); int(-x * 9); c / 3; abs(b) + min(a, x)
        view.unseen.bit_length(); b.bit_count(); bin(view.table).count("1"); ~b >> 1; b << c
        (view.unseen << 60) & view.table; (view.table * 0x9E3779B97F4A7C15) & 0xFFFF; a < c < 9
        (a > 0) + (c > 3); a and x or b; math.log(c + x + 1) + math.sqrt(c); math.floor(b / 3)
        x ** 1.5; math.comb(c, 2) + math.gcd(c, 6) + math.isqrt(c); math.exp(-x) * math.tanh(b)
        view.table & -view.table; view.guesses * 3 - a * b
        pow(b, c, 7); hash(b); round(c * 5, -1); math.ldexp(x, b); type(c)(2.5); (n := c) + n
    """,
    "containers": """
        (LIST + [1, 9])[c % 6]; (LIST * 2)[-a - 1]; len(LIST[a:]); sum(LIST[::-1][:c]); PAIR[a % 2]
        NAMES.get(a, 0.25); c in NAMES; c in LIST; c not in (1, 2, 8); LIST.index(2) + LIST.count(c)
        sorted([c, a, b])[1]; max(LIST, key=lambda n: n * b % 5); [c, a] < [3, 1]; (a, b) == (0, -2)
        sum([n * x for n in range(b, c, 2)]); sum(n for n in LIST if n > a); Point(a, c).y
        any(n == c for n in LIST) + all(n > a for n in LIST); next((n for n in LIST if n > c), 8)
        len({a, b, c}); [i * n for i, n in enumerate(reversed(LIST))][a]; max(zip(LIST, LIST))[1]
        sum(map(abs, [a, b])); len(list(filter(None, [a, b, c]))); first_even([c, 3, b])
        aliased(a); counted(view.unseen); fibonacci(c); guarded(a); changed(a, c)
        functools.reduce(lambda p, q: 3 * p + q, [a, b, c]); bisect.bisect([1, 2, 4], c)
    """,
    "numpy": """
        BYTES[a] + BYTES[c % 4]; BYTES[c % 4] * 2; SINGLE[c % 3] * 3; SINGLE[a % 3] + x; GRID[-1][a]
        GRID[a % 3, c % 4] // (b - 9); BIG_ENDIAN[c % 3]; GRID[c % 3].sum()
        np.int8(c * 9) + np.int8(99)
        (GRID[a % 3] * x).max(); np.argmax(np.array([a, b, c / 3])); GRID[:, a].mean(); np.sqrt(c)
        np.zeros(c + 1).size; np.sum(BYTES[: c % 4 + 1]); np.clip(b, 0, 1)
        len(GRID) + GRID.shape[1]
        np.where(SINGLE > x, c, SINGLE)[1]; np.power(x, 2) + np.mod(b, 3); np.var([a, b, c])
        np.copysign(1, np.ceil(-x)); np.interp(x * 6 - 1, [0, 1, 3], [2, 5.5, c]); np.round(x, 2)
        GRID.ravel()[c] + GRID.max(); np.argsort([x, 0.3, 0.6])[0]; BYTES[c % 4].item() * 2
    """,
    "cards": """
        position(each(view.table)[-1]); len(each(view.singles)); at(c) | lowest(view.singles)
        neighbours(view, view.face_up | view.singles); view.seen_at[c]; max(view.seen_at)
        newest(view, view.table); oldest(view, view.singles, 2); newest(view, view.singles, a)
        view.by_rank + 2 * view.extra_turn; sum(each(view.unseen)[1::2]); view.last_guess
    """,
}


def strategy_of(expressions):
    cases = [
        f"    if how == {n}:\n        return steer(view, {each})\n"
        for n, each in enumerate(expressions)
    ]
    ending = '    return view.table\n\nmine = Strategy("mine", first, second, params={"how": 0})\n'
    [strategy] = load_strategies(write("mine.py", PRELUDE + "".join(cases) + ending))
    return strategy


def compared(strategy, how, games=12, pairs=3):
    """Raises if the engines differ. Returns the games that the kernel played to their end."""
    spec = Spec(strategy, {"how": how})
    bench.verify(spec, games=games, pairs=pairs, seed=how)
    results, _ = Kernel([spec], how, Rules(pairs), print).moves(
        spec.label, spec.label, range(games)
    )
    return (results[2] > 0).sum()


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("kind", FEATURES)
def test_what_compiles_means_what_python_does(kind):
    expressions = [
        each for line in FEATURES[kind].strip().splitlines() for each in line.strip().split("; ")
    ]
    strategy = strategy_of(expressions)
    doubted = [each for how, each in enumerate(expressions) if compared(strategy, how) < 12]
    assert doubted == []


def test_a_large_whole_number_is_compared_with_a_float_exactly():
    """The machine would round it first, so the kernel leaves this to Python."""
    assert compared(strategy_of(["10 ** 17 + c == float(10 ** 17)"]), 0, games=3) == 0


def generated(generator, depth, whole=False):
    """An expression of any numbers, or of whole ones alone."""

    def part(whole=whole):
        return generated(generator, depth - 1, whole)

    if not depth:
        leaves = [
            "a",
            "b",
            "c",
            "view.unseen",
            "view.pairs",
            "LIST[a % 4]",
            "3",
            "-7",
            "2**40",
            "view.can_pass",
        ]
        return generator.choice(leaves if whole else [*leaves, "x", "0.1", "PAIR[c % 2]"])
    forms = [
        lambda: f"({part()} {generator.choice('+-*')} {part()})",
        lambda: f"({part()} {generator.choice(['//', '%'])} ({part()} or 5))",
        lambda: f"({part(True)} {generator.choice('&|^')} {part(True)})",
        lambda: f"({part(True)} {generator.choice(['<<', '>>'])} {part(True)} % 70)",
        lambda: f"({part(False)} {generator.choice(['<', '==', '>='])} {part(False)})",
        lambda: f"({part()} if {part(False)} else {part()})",
        lambda: f"({part()} {generator.choice(['and', 'or'])} {part()})",
        lambda: f"{generator.choice(['min', 'max'])}({part()}, {part()})",
        lambda: f"{generator.choice(['-', 'abs', 'int', 'round'])}({part()})",
        lambda: f"LIST[{part(True)} % 8 - 4]",
    ]
    reals = [lambda: f"({part()} / ({part()} or 3))", lambda: f"(({part()} or 2) ** b)"]
    return generator.choice(forms if whole else forms + reals)()


@pytest.mark.parametrize(
    ("seed", "count", "pairs"),
    [(1, 30, 3), (2, 4, 33), (9, 2, 33), *((n, 2, 4) for n in range(3, 9))],
)
def test_generated_strategies(seed, count, pairs):
    """Few expressions make vector code, many make branches, and a large table wide numbers."""
    generator, games = random.Random(seed), 8 if pairs < 9 else 1
    strategy = strategy_of(
        [generated(generator, 3, whole=count == 2 and seed % 2) for _ in range(count)]
    )
    assert sum(compared(strategy, how, games, pairs) for how in range(count)) > 0


def test_a_loop_that_cannot_be_vectorised_plays_without_a_word(capfd):
    squares = Strategy(
        "squares", *[lambda view: view.table if view.unseen * view.pairs > 9 else ~0] * 2
    )
    bench.run(squares, games=5, pairs=3, seed=1, notify=lambda _: None)
    assert capfd.readouterr().err == ""
