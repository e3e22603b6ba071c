"""Lines that run, but hardly do what their author meant."""

import ast
import itertools
from collections.abc import Iterator

from groundwork.messages import Quote
from strategies.hints import WHAT_A_SET_IS

_SETS = {"table", "unseen", "singles", "pairs", "match", "last_guess", "my_last_guess"}
_COUNTS = range(1, 127)


def miscounts(tree: ast.Module, file: str) -> Iterator[str]:
    """A notice for each comparison of a set of cards with what looks like a count."""
    views = {"view"}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name in ("first", "second"):
            views |= {argument.arg for argument in node.args.args[:1]} - {"self"}
    for node in ast.walk(tree):
        if not isinstance(node, ast.Compare):
            continue
        neighbours = itertools.pairwise([node.left, *node.comparators])
        for (left, right), sign in zip(neighbours, node.ops, strict=True):
            sides = (left, right, ast.GtE | ast.Lt), (right, left, ast.LtE | ast.Gt)
            for cards, number, emptiness in sides:
                if not (_is_a_set(cards, views) and isinstance(number, ast.Constant)):
                    continue
                asks_if_empty = number.value == 1 and isinstance(sign, emptiness)
                if number.value in _COUNTS and not asks_if_empty:
                    name = ast.unparse(cards)
                    yield Quote(file, node.lineno) + (
                        f": this does not compare how many cards {name} has with {number.value!r}. "
                        f"{WHAT_A_SET_IS} With `from strategies import count`, write count({name})."
                    )


def _is_a_set(node: ast.expr, views: set[str]) -> bool:
    return (
        isinstance(node, ast.Attribute) and node.attr in _SETS and ast.unparse(node.value) in views
    )
