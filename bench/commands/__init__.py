"""A file for each command, named after it."""

import importlib
from collections.abc import Callable
from typing import Any


def function_of(command: str) -> Callable[..., Any]:
    """The function behind a command, imported when it is needed. Its errors name flags."""
    from bench.processes.fixed_hashes import with_fixed_hashes

    module = importlib.import_module(f"bench.commands.{command}")
    return with_fixed_hashes(getattr(module, command))
