"""Compiled code must mean what Python makes of it. Each case's value steers the play."""

import dis
import operator

import pytest

import bench
from bench.kernel.python import blocks, calls, primitives
from strategies import Strategy
from strategies.source_text import code_objects
from tests.compiled import finished_games, kernel_of, strategy_of

DEFINITIONS = """
class Mood(enum.Enum):
    BOLD, SHY = 1, 2.5
    def doubled(self):
        return 2 * self.value

class Point(NamedTuple):
    x: int
    y: int = 4
    def total(self):
        return self.x + self.y

@dataclass(frozen=True, slots=True)
class Scale:
    factor: float
    OFFSET = 3
    @property
    def half(self):
        return self.factor / 2
    @staticmethod
    def square(number):
        return number * number
    @classmethod
    def shift(cls, number):
        return number + cls.OFFSET
    def __call__(self, number):
        return self.factor * number

def mix(one, other=2, *more, weight=1):
    return weight * one - other + sum(more)

mix.bonus = 7
POINT, SCALES, TRIPLE = Point(3), [Scale(0.5), Scale(3)], functools.partial(mix, weight=3)
MOODS, STEPS, MODE = {Mood.BOLD: 1, Mood.SHY: 9}, range(1, 20, 3), " Safe "
ROWS, BY_PAIR = [[1, 2], [3], []], {(0, 1): 5, (1, 1): 6.5, "other": 0}
"""
EXPRESSIONS = {
    "numbers": """
        2 ** -a; (b - 9) ** 3; c ** a; b // 3; b % -3; -c // 4; divmod(b, 2)[1]; x // 0.3; -x % 0.3
        round(c / 2); round(-2.5 + a); round(b); int(-x * 9); c / 3; abs(b) + min(a, x); +b; not a
        view.unseen.bit_length(); b.bit_count(); bin(view.table).count("1"); ~b >> 1; b << c
        (view.unseen << 60) & view.table; (view.table * 0x9E3779B97F4A7C15) & 0xFFFF; a < c < 9
        (a > 0) + (c > 3); a and x or b; x ** 1.5; view.table & -view.table ^ 5; pow(b, c % 4)
        (n := c) + n; c + (c := 1) + c; bool(a) + float(b); operator.index(a > 0); (a > 0) is True
    """,
    "math": """
        math.log(c + x + 1) + math.sqrt(c); math.log(c + 2, 3); math.floor(b / 3); math.ceil(-x * 4)
        math.floor(b) + math.ceil(a); math.comb(c, 2) + math.gcd(b, 6); math.exp(-x) * math.tanh(b)
        math.log2(c + 1); math.log10(x + c); math.sin(x * b); math.cos(c + x); math.atan(b / 3)
        math.atan2(b, x); math.pow(x, b / 7); math.fmod(b - x, 0.7); math.copysign(x, b) * math.pi
        math.fabs(b); sum([x, 1e16, x / 3, -1e16]); sum(x / n if n > a else 0 for n in LIST)
    """,
    "lists": """
        (LIST + [1, 9])[c % 6]; (LIST * 2)[-a - 1]; len(LIST[a:]); sum(LIST[::-1][:c]); PAIR[a % 2]
        c in LIST; c not in (1, 2, 8); LIST.index(2) + LIST.count(c); [4, 1, 8][a % 3]; c in [a, 4]
        (a, b, c).index(c) + (a, c).count(a); [c, a] < [3, 1]; (a, b) == (0, -2); (a, x) >= (1, 0.5)
        sum([n * x for n in range(b, c, 2)]); len(ROWS[c % 3]); ((a, b) + PAIR)[c % 4]; [a] != (a,)
        len([*LIST, a]); c in STEPS; c in range(b, 9, 2); sum(STEPS); len(a * (1, 2)); [a, b][:1][0]
    """,
    "iterators": """
        sorted([c, a, b])[1]; max(LIST, key=lambda n: n * b % 5); sum(n for n in LIST if n > a)
        any(n == c for n in LIST) + all(n > a for n in LIST); max(zip(LIST, (a, b, c)))[1]
        [i * n for i, n in enumerate(reversed(LIST), b)][a]; min(ROWS[c % 3], default=x)
        sorted(LIST, key=lambda n: n % 2, reverse=a > 0)[1]; tuple(n + a for n in LIST)[b]
        list(each(view.table))[0]; max(a, b, x); min((n - c for n in LIST), key=abs)
    """,
    "dicts and objects": """
        NAMES.get(a, 0.25); c in NAMES; c in LUCKY; c in {0, 4}; len(LUCKY) + len(NAMES)
        BY_PAIR.get((a, 1), x); {"a": a, "b": b}["a" if c > 2 else "b"]; {a: 1, c: 2}[a]
        sum(NAMES.keys()); max({n: n * b for n in LIST}.values()); max(NAMES, key=NAMES.get)
        max([key * value for key, value in NAMES.items() if key > a]); POINT.total() + POINT.y
        MOODS[Mood.BOLD if a else Mood.SHY]; (Mood.BOLD if a else Mood.SHY).doubled()
        (Mood.BOLD if a else None) is Mood.BOLD; (Mood.BOLD if a else Mood.SHY) != Mood.SHY
        SCALES[c % 2].half + SCALES[a % 2](b); Scale.square(b) + Scale.shift(a) + mix.bonus
        mix(a) + mix(a, b, c, 1, weight=2) + TRIPLE(c); (a or None) == None
        a + MODE.strip().lower().startswith("s") + MODE.upper().endswith("e ")
    """,
    "numpy and cards": """
        BYTES[a] + BYTES[c % 4]; BYTES[c % 4] * 2; SINGLE[c % 3] * 3; SINGLE[a % 3] + x; GRID[-1][a]
        GRID[a % 3, c % 4] // (b - 9); BIG_ENDIAN[c % 3]; sum(GRID[c % 3])
        len(GRID) * GRID.shape[1]
        np.argmax(BYTES) + np.argmin(SINGLE) + a; GRID[a % 3].argmax() - BIG_ENDIAN.argmin()
        position(each(view.table)[-1]); len(each(view.singles)); at(c) | lowest(view.singles)
        neighbours(view, view.face_up | view.singles); view.seen_at[c]; max(view.seen_at)
        newest(view, view.table); oldest(view, view.singles, 2); newest(view, view.singles, a)
        view.by_rank + 2 * view.extra_turn; sum(each(view.unseen)[1::2]); view.last_guess
    """,
}
STATEMENTS = [
    """
    for item in [c, 3, b]:
        if item == 3:
            continue
        if item % 2 == 0:
            break
    else:
        return -1
    return item
    """,
    """
    one = [a, 1]
    two = one
    two += [4]
    two[0] += 1
    three = one.copy()
    three.extend((b, c))
    three.insert(b, 9)
    three.remove(4)
    three.reverse()
    return sum(one) + 10 * three.pop() + 100 * three.pop(a % 2)
    """,
    """
    items = [c, a, b, a]
    items.sort(key=lambda item: (items.count(item), -item))
    items.append(x)
    return items[0] + 10 * items[1] + items[-1]
    """,
    """
    held = list(LIST)
    while len(held) > a:
        held = [item + 1 for item in held if item % 3][1:]
    return sum(held)
    """,
    """
    rows = {}
    for card in each(view.unseen):
        rows[position(card) // 3] = rows.get(position(card) // 3, 0) + 1
    return max(rows.values(), default=0)
    """,
    """
    def scaled(number, by=c):
        return number * by + a
    if c:
        late = x
    b, c = c, b
    assert c < 9, f"{c} is not {x}"
    if c > 99:
        raise ValueError
    return scaled(b) + (late if b else 0)
    """,
    """
    match c % 3:
        case 0:
            pass
        case 1 | 2 if a:
            return a
    return b
    """,
]
CASES = {
    kind: [case for line in text.strip().splitlines() for case in line.strip().split("; ")]
    for kind, text in EXPRESSIONS.items()
} | {"statements": STATEMENTS}


@pytest.mark.filterwarnings("ignore:overflow")
def test_every_function_and_method_that_compiles_means_what_python_does(monkeypatch):
    called = []
    call = calls.call

    def spy(emitter, function, /, *arguments, **keywords):
        called.append(function)
        return call(emitter, function, *arguments, **keywords)

    monkeypatch.setattr(calls, "call", spy)
    monkeypatch.setenv("BENCH_CACHE", "cache")
    for cases in CASES.values():
        kernel = kernel_of(strategy_of(cases, DEFINITIONS), len(cases))
        assert [case for how, case in enumerate(cases) if finished_games(kernel, how) < 40] == []
    tables = primitives.FUNCTIONS, *primitives.METHODS.values()
    untested = [
        name
        for table in tables
        for name, function in table.items()
        if not any(function is other for other in called)
    ]
    assert untested == []


def test_every_instruction_that_compiles_is_in_a_case():
    strategy = strategy_of([case for cases in CASES.values() for case in cases], DEFINITIONS)
    functions = [
        function for name, function in strategy.second.__globals__.items() if name[:4] == "case"
    ]
    used = {
        instruction.opname
        for function in (*functions, strategy.second, strategy.second.__globals__["steer"])
        for code in code_objects(function.__code__)
        for instruction in dis.get_instructions(code)
    }
    real = {name for name, number in dis.opmap.items() if number < 256}
    assert (blocks.INSTRUCTIONS & real) - used <= {"EXTENDED_ARG", "NOP", "RERAISE"}


BAILS_OUT = {
    "a large whole number against a float": "10 ** 17 + c == float(10 ** 17)",
    "an exception": "LIST[c + 4]",
    "a NaN in a list": "nan = math.inf * (x - x)\nreturn nan in [nan]",
    "a NaN to sort": "sorted([1, math.inf * (x - x), 0])[0]",
    "a removal in a loop": """
        items = [a, b, c]
        for item in reversed(items):
            items.remove(item)
        return len(items)
    """,
    "a change in a loop over a dict": """
        table = {0: c, 1: 0}
        for key, value in table.items():
            table[1] += value
        return table[1]
    """,
    "a change by a key": "items = [a, b]\nreturn max(items, key=lambda item: items.pop())",
}


def test_where_python_could_differ_compiled_code_bails_out():
    kernel = kernel_of(strategy_of(BAILS_OUT.values()), len(BAILS_OUT))
    assert [name for how, name in enumerate(BAILS_OUT) if finished_games(kernel, how, 8)] == []


NOT_COMPILED = {
    "np.array([a, x])[0]": "no array",
    "GRID[a % 3] @ GRID[0]": "no such operator",
    "GRID[:, a][0]": "only by whole numbers",
    "SINGLE[a % 3] ** x": "float32",
    "(BYTES[0] == (1, a)) is False": "no such operator",
    "NAMES.get(SINGLE[a % 3], 0)": "as a key",
    "NAMES.get([a], 0)": "as a key",
    "LIST[BYTES[a] > 9]": "needs a whole number",
    "sum(LUCKY)": "only for `in`",
    "len((*LIST, a))": "the compiler has no",
    "len({a, b})": "sets that a call builds",
    "next(n for n in LIST)": "generator only in",
    "items = []\nitems.extend(n for n in LIST if n not in items)\nreturn 1": "generator only in",
    "items = [a]\nreturn any(items.pop() for n in LIST)": "no generator or key change",
    "items = [a]\nreturn max((n for n in items), key=items.pop)": "no generator or key change",
    "both = [zip(LIST, LIST)]\nreturn 1": "cannot keep an iterator",
    "both = zip(LIST, LIST), 1\nreturn 1": "keeps no iterator",
    "get = lambda: a\na += 1\nreturn get()": "has captured it",
    "a + 1000 is b": "`is` only",
    "POINT < POINT": "no such operator",
    "Point(a).x": "no Point",
    "~Flags.ONE": "no such operator",
    "1 if Falsy() else 0": "no Falsy",
    "1 if FALSY else 0": "cannot look into",
    "FALSY.anything": "no .anything",
    "cached(a)": "no _lru_cache_wrapper",
    "fibonacci(c)": "no recursion",
    "LIST.append(a) or 1": "outlives a call",
    "try:\n    return 1 // a\nexcept ZeroDivisionError:\n    return 0": "no `try`",
    "LARGE[c]": "too large to compile in",
    "NAN in [NAN]": "no such operator",
    "2 ** 4000 * 2 ** 4000 * a": "too large",
    "nested8(a)": "too large for the compiler",
    "[abs, min, max, sum, len, int, all, any, bin, pow, zip, mix, 0, x, '', (), None][c] is None": (
        "too many kinds"
    ),
}
OUTSIDE = """
Flags = enum.IntFlag("Flags", "ONE TWO")
class Falsy:
    def __bool__(self):
        return False
    def __getattr__(self, name):
        return 1
FALSY, LARGE, NAN, cached = Falsy(), list(range(20_000)), float("nan"), functools.cache(mix)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
nested0 = abs
""" + "".join(
    f"def nested{n + 1}(a):\n    return {'nested%d(' % n * 4}a))))\n"  # noqa: UP031
    for n in range(8)
)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("case", NOT_COMPILED, ids=operator.itemgetter(slice(30)))
@pytest.mark.slow
def test_what_cannot_be_proven_is_left_to_python(case):
    kernel = kernel_of(strategy_of([case], DEFINITIONS + OUTSIDE), 1)
    assert NOT_COMPILED[case] in kernel.why_python["mine"]
    assert "mine.py, line" in kernel.why_python["mine"]


def test_a_loop_that_cannot_be_vectorised_plays_without_a_word(capfd):
    squares = Strategy(
        "squares", *[lambda view: view.table if view.unseen * view.pairs > 9 else ~0] * 2
    )
    bench.run(squares, games=5, pairs=3, seed=1, notify=lambda _: None)
    assert capfd.readouterr().err == ""
