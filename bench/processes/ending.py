"""End the processes that another has started."""

import contextlib

import psutil


def kill_descendants(process_id: int) -> None:
    with contextlib.suppress(psutil.Error):
        for process in psutil.Process(process_id).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                process.kill()
