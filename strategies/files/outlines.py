"""What a script imports and defines, found without running it."""

import ast
import re
import sys
from pathlib import Path
from typing import NamedTuple

from strategies.files.scripts import read_script, stem_of, tree_of
from strategies.strategy import ROLES, StrategyError

_MOST_BYTES = 2**20  # parsing takes a hundred times as much memory


class Outline(NamedTuple):
    imports: set[str]
    """Every part of every name, but for those that can never mean a neighbouring file."""
    defines_a_strategy: bool
    """It calls Strategy or extends Agent or Policy; or has `first` and `second`, and wrote one."""


def outline_of(path: Path) -> Outline:
    try:
        source = read_script(path)[:_MOST_BYTES]
    except StrategyError:
        return Outline(set(), False)
    if not (tree := tree_of(source)):
        return Outline(set(), bool(re.search(rb"def +(first|second)\b|\bStrategy\(", source)))
    nodes = list(ast.walk(tree))
    imported = {node.name for node in nodes if isinstance(node, ast.alias)}
    imported |= {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
    parts = {part for name in imported for part in name.split(".")}
    written = assigned_names(nodes)
    written |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    has_functions = bool(written & set(ROLES)) and set(ROLES) <= written | imported
    called = [ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)]
    classes = (node for node in nodes if isinstance(node, ast.ClassDef))
    bases = [ast.unparse(base) for node in classes for base in node.bases]
    has_an_agent = any(base.removeprefix("strategies.") in ("Agent", "Policy") for base in bases)
    return Outline(
        parts - {stem_of(path), "strategies", *sys.stdlib_module_names},
        has_functions or has_an_agent or "Strategy" in called or "strategies.Strategy" in called,
    )


def assigned_names(nodes: list[ast.AST]) -> set[str]:
    names = (node for node in nodes if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
