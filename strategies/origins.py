"""Tell the user's own code from Python's, numba's, other libraries' and this product's."""

import functools
import os
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

_ROOT = Path(__file__).resolve().parent.parent
_NOT_USERS = (
    Path(sysconfig.get_path("stdlib")).resolve(),
    *(_ROOT / package for package in ("bench", "groundwork", "reports", "strategies")),
)


@functools.cache
def is_users_file(filename: str) -> bool:
    if filename.startswith("<frozen"):
        return False
    path = Path(os.path.realpath(filename))
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return not installed and not any(path.is_relative_to(folder) for folder in _NOT_USERS)


def is_users_module(module: ModuleType) -> bool:
    # A folder without __init__.py imports as a package that has a path and no file.
    places = [vars(module).get("__file__"), *vars(module).get("__path__", ())]
    return any(place and is_users_file(place) for place in places)


def is_users_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)  # a loaded file's module is gone by now
    return module is None or kind.__module__ == "__main__" or is_users_module(module)


def is_njit(function: object) -> bool:
    """Whether it is `@numba.njit`. Only a user who has imported numba can have one."""
    registry = sys.modules.get("numba.core.registry")
    if registry is None or not isinstance(function, registry.CPUDispatcher):
        return False
    return not function.targetoptions.get("forceobj")
