"""Our packages have common names, so a file of the user's may stand in their way."""

import contextlib
import importlib.machinery
import os
from collections.abc import Iterator


@contextlib.contextmanager
def naming_what_is_in_the_way() -> Iterator[None]:
    """An import that fails for such a file says so."""
    try:
        yield
    except ImportError:
        _check_nothing_is_in_the_way()
        raise


def _check_nothing_is_in_the_way() -> None:
    home = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    for package in "groundwork", "reports", "strategies":
        found = importlib.machinery.PathFinder.find_spec(package)
        file = found.origin if found else None
        if file and os.path.dirname(os.path.dirname(os.path.realpath(file))) != home:
            place = os.path.dirname(file) if file.endswith("__init__.py") else file
            raise ImportError(
                f"{place} is in the way: concentration-bench has a package called {package} too, "
                "and Python finds this one first. Rename it."
            ) from None
