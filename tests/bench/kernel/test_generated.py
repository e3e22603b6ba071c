"""Seeded, generated strategies against CPython. `nox -s generated` tries many more."""

import os
import random
import textwrap

import pytest

from tests.compiled import finished_games, kernel_of, strategy_of

ROUNDS = int(os.environ.get("GENERATED_ROUNDS", "1"))


def expression(generator, depth, whole=False):
    """Of any numbers, or of whole ones alone."""

    def part(whole=whole):
        return expression(generator, depth - 1, whole)

    if not depth:
        leaves = "a b c view.unseen view.pairs LIST[a%4] 3 -7 2**40 view.can_pass".split()  # noqa: SIM905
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


def assert_most_play_to_the_end(finished):
    """Python raises in some programs; but code that always bailed out would agree with any."""
    print(f"{sum(map(bool, finished))} of {len(finished)} played a game to its end.")
    assert sum(map(bool, finished)) >= 0.7 * len(finished)


@pytest.mark.parametrize(("count", "pairs"), [(20, 3), (3, 33), (1, 4), (2, 5)])
@pytest.mark.slow
def test_generated_expressions(count, pairs):
    """Few expressions make vector code, many make branches, and a large table wide numbers."""
    finished = []
    for round_ in range(ROUNDS):
        generator = random.Random(f"{round_} {count}")
        cases = [expression(generator, 3, whole=count == 1) for _ in range(count)]
        kernel = kernel_of(strategy_of(cases), count, pairs)
        finished.append(sum(finished_games(kernel, how, games=8) for how in range(count)))
    assert_most_play_to_the_end(finished)


class Program:
    """Statements on three numbers, two lists that may be one, a list of lists, a dict and notes."""

    NUMBERS = (
        "{name}", "{name}", "{small}", "len({list})", "sum({list})", "notes[{number} % 3]",
        "({number} + {number})", "({number} - {number})", "({number} * {number} % 11)",
        "({number} if {test} else {number})", "({number} or {number})", "({name} := {number})",
        "({list} + [0])[{number} % 2 - 1]", "table.get({number}, {number})", "{list}.count({name})",
        "max({list}, default={number})", "sum(n + {small} for n in {list} if n % 2)",
        "grow({list}, {number})", "({list}.pop() if len(one) * len(two) * len(rows[0]) else 0)",
        "min(({name}, 1), ({number}, 0))[0]", "len(table)",
    )  # fmt: skip
    TESTS = (
        "{number} < {number}", "{number} == {number}", "{number} in {list}", "{list}", "x < 0.5",
        "{number} in table", "{list} == {list}", "{list} < {list}", "not ({test})",
        "({test}) and ({test})", "({test}) or ({test})", "any(n > {small} for n in {list})",
    )  # fmt: skip
    FRESH_LISTS = (
        "[{number}, {number}]", "{list}[{number} % 3 :]", "{list}[:: -1]", "{list}[:2] * 2",
        "sorted({list})", "[n + {small} for n in {list} if n % 3]", "list(table.values())",
        "({list} + {list})[:9]", "[m - n for m, n in zip({list}, {list})]",
    )  # fmt: skip
    SIMPLE = (
        "{name} = {number}", "{name} += {number}", "{name}, {name} = {number}, {number}",
        "{alias} = {list}", "{alias} = {fresh}", "{alias} = {list} if {test} else {fresh}",
        "one, two = two, one", "{alias} += {fresh}", "{list}.append({number})", "{list}.reverse()",
        "{list}.insert({number}, {number})", "{list}.sort(reverse=bool({test}))",
        "rows[{number} % 2] = {list}", "table[{number} % 5] = {number}",
        "notes[{number} % 3] = {number} % 50", "notes[0], {name} = {name} % 9, notes[0]",
        "if one: one[{number} % 1 - 1] = {number}", "if {test}: return {number}",
    )  # fmt: skip
    BLOCKS = (
        "if {test}:\n{block}", "if {test}:\n{block}\nelse:\n{block}",
        "for {name} in range({number} % 4):\n{body}", "for {name} in {list}:\n{body}",
        "for {name} in {fresh}:\n{body}\nelse:\n{block}", "for {name} in reversed({list}):\n{body}",
        "for {name}, {name} in enumerate({fresh}):\n{body}", "for {name} in table:\n{body}",
        "while fuel and ({test}):\n    fuel -= 1\n{body}",
    )  # fmt: skip
    OPENING = "one, two, table, fuel = [a, c], [b], {c: a}, 5\nrows = [one, [c]]\n"
    ENDING = """
for items in one, two, rows[0], rows[1], list(table), list(table.values()), [a, b, c]:
    for item in items:
        notes[3] = (notes[3] * 31 + item + len(items)) % 1000003
return notes[3]"""
    DEFINITIONS = "def grow(items, n):\n    items.append(n)\n    return len(items)"

    def __init__(self, seed):
        self._generator = random.Random(seed)
        self._depth = 0

    def text(self):
        return self.OPENING + self._statements(4) + self.ENDING

    def _statements(self, count):
        forms = self.SIMPLE + self.BLOCKS * 2 * (self._depth < 2)
        return "\n".join(self._fill(forms) for _ in range(count))

    def _fill(self, forms):
        self._depth += 1
        text = self._generator.choice(forms).format_map(self)
        self._depth -= 1
        return text

    def __getitem__(self, hole):
        choose = self._generator.choice
        if hole in ("block", "body"):
            jump = choose(["", "", "\nif {test}: break", "\nif {test}: continue"])
            lines = self._statements(1) + (jump.format_map(self) if hole == "body" else "")
            return textwrap.indent(f"{lines}\n{self._fill(self.SIMPLE)}", "    ")
        if hole == "number":
            return self._fill(self.NUMBERS[: 3 if self._depth > 2 else None])
        if hole == "test":
            return self._fill(self.TESTS[: 5 if self._depth > 2 else None])
        if hole == "fresh":
            return self._fill(self.FRESH_LISTS)
        names = {
            "name": "a b c",
            "alias": "one two",
            "list": "one two rows[0]",
            "small": "0 1 2 -3",
        }
        return choose(names[hole].split())


@pytest.mark.parametrize("part", range(3))
@pytest.mark.sampled(every=3)
def test_generated_statements(part):
    finished = []
    for round_ in range(ROUNDS):
        program = Program(f"{round_} {part}").text()
        print(program)
        kernel = kernel_of(strategy_of([program], Program.DEFINITIONS, notes=4), 1)
        finished.append(finished_games(kernel, 0))
    assert_most_play_to_the_end(finished)
