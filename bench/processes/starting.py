"""The command that starts another Python, which finds the modules that this one does."""

import os
import sys
from pathlib import Path

from strategies.homes import shared_path


def command_to_serve(module: str) -> list[str]:
    """It calls the module's `serve`."""
    code = f"import sys; sys.path[:] = sys.argv[1:]; from {module} import serve; serve()"
    return [sys.executable, "-P", "-c", code, *sorted(shared_path(), key=_is_the_users_folder)]


def _is_the_users_folder(entry: str) -> bool:
    """That goes last: a file there may be called random.py."""
    return os.path.realpath(entry) == os.getcwd() and not Path(entry, "bench").is_dir()
