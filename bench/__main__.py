"""`python -m bench`."""

import os
import sys

if __name__ == "__main__":
    # Python puts the current folder first, where a user's strategies.py would hide our package.
    if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):
        sys.path.append(sys.path.pop(0))

    from bench.cli import main

    main()
