"""A function's source as a tree that reads alike in every version of Python."""

import ast
import contextlib
import functools
import linecache
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any

_IGNORED = ("annotation", "returns", "type_comment", "kind", "decorator_list", "is_lazy")


def code_objects(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


def source_of(code: CodeType) -> str | None:
    """The source of a function's code.

    None if there is no source, or if it no longer compiles to this code.
    """
    linecache.checkcache(code.co_filename)
    with contextlib.suppress(SyntaxError, ValueError):
        tree, compiled = _parsed("".join(linecache.getlines(code.co_filename)))
        if any(_essence(candidate) == _essence(code) for candidate in compiled):
            spans = [(line, start) for line, _, start, end in code.co_positions() if line and end]
            nodes = [node for node in ast.walk(tree) if _may_be(node, code, spans)]
            return repr(_plain(nodes[-1])) if nodes else None
    return None


@functools.lru_cache(maxsize=16)
def _parsed(text: str) -> tuple[ast.AST, list[CodeType]]:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text), list(code_objects(compile(text, "", "exec", dont_inherit=True)))


def _essence(code: CodeType) -> tuple[Any, ...]:
    constants = [
        _essence(constant) if isinstance(constant, CodeType) else constant
        for constant in code.co_consts
    ]
    return code.co_firstlineno, code.co_code, code.co_names, constants, list(code.co_positions())


def _may_be(node: ast.AST, code: CodeType, spans: list[tuple[int, Any]]) -> bool:
    """Whether a node of the source may be this code.

    A line may hold several lambdas, so those are told apart by where their code lies.
    """
    if isinstance(node, ast.FunctionDef):
        first_line = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
        return (node.name, first_line) == (code.co_name, code.co_firstlineno)
    if not isinstance(node, ast.Lambda) or (code.co_name, node.lineno) != (
        "<lambda>",
        code.co_firstlineno,
    ):
        return False
    start = (node.body.lineno, node.body.col_offset)
    end = (node.end_lineno or 0, node.end_col_offset or 0)
    return sum(start <= span < end for span in spans) > max(len(spans) - 3, 0)


def _plain(node: Any) -> Any:
    """A syntax tree as plain values.

    Without empty fields, which new versions add, and without docstrings and annotations.
    """
    if isinstance(node, list):
        said = [
            child
            for child in node
            if not (isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant))
        ]
        return [_plain(child) for child in said]
    if not isinstance(node, ast.AST):
        return node
    fields = [(name, value) for name, value in ast.iter_fields(node) if name not in _IGNORED]
    return type(node).__name__, [
        (name, _plain(value)) for name, value in fields if value not in (None, [])
    ]
