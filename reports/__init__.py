"""What results mean: the row schema, statistics, readers, exports, tables and charts."""

import importlib
from typing import TYPE_CHECKING, Any

import reports.forks  # noqa: F401  (it must see every fork)
from reports.errors import BadFileError, WriteError

if TYPE_CHECKING:
    from reports.analysis import analyze
    from reports.results import Summary

__all__ = ["BadFileError", "Summary", "WriteError", "analyze"]

_HOMES = {"Summary": "reports.results", "analyze": "reports.analysis"}


def __getattr__(name: str) -> Any:
    """Import polars only when something needs it."""
    if name not in _HOMES:
        raise AttributeError(f"module 'reports' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
