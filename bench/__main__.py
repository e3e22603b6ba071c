"""`bench`, and `python -m bench`."""

import os
import sys
from typing import NoReturn


def _start_again_with_fixed_hashes() -> None:
    """The order of a set of strings depends on a seed that Python draws as it starts."""
    runs_users_code = any(word.startswith(("--load", "tournament")) for word in sys.argv[1:])
    if runs_users_code and os.name == "posix" and os.environ.get("PYTHONHASHSEED") != "0":
        command = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONHASHSEED": "0"})


def main() -> NoReturn:
    _start_again_with_fixed_hashes()
    from bench import cli

    cli.main()


if __name__ == "__main__":
    # Python puts the current folder first, where a user's strategies.py would hide our package.
    if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):
        sys.path.append(sys.path.pop(0))
    main()
