"""End the processes that another has started, and those that they have started."""

import contextlib
import os

import psutil


def kill_descendants(process_id: int) -> None:
    with contextlib.suppress(psutil.Error):
        for process in psutil.Process(process_id).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                process.kill()


def kill_orphans(session: int) -> None:
    """Kill a session's processes, but for its leader and the leader's own children.

    One whose parent has died is nobody's descendant, yet it keeps its session. Windows has none.
    """
    killed = {session}
    while hasattr(os, "getsid") and (orphans := _members_of(session) - killed):
        killed |= orphans
        for process_id in orphans:
            with contextlib.suppress(psutil.Error):
                if (process := psutil.Process(process_id)).ppid() != session:
                    process.kill()


def _members_of(session: int) -> set[int]:
    members = set()
    for process_id in psutil.pids():
        with contextlib.suppress(OSError):
            if os.getsid(process_id) == session:
                members.add(process_id)
    return members
