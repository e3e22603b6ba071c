"""When a strategy's call has gone on too long. The machine's load has no say in that."""

import ctypes
import enum

CALL_SECONDS = 3.0
"""Of the processor's time, in one call."""
SLEEP_SECONDS = 60.0
"""Of waiting, in one call."""
_TICKS_IN_A_CALL = 12
_IDLE_SECONDS = 0.002  # in a tick; a call that only waits its turn on a busy core gets more


class Limit(enum.Enum):
    """The two ways in which a call can take too long."""

    COMPUTING = enum.auto()
    SLEEPING = enum.auto()

    @property
    def seconds(self) -> float:
        return CALL_SECONDS if self is Limit.COMPUTING else SLEEP_SECONDS


class Mark(ctypes.Structure):
    """The call of a strategy that is under way, or was last. Machine code writes it too."""

    _fields_ = (
        ("calls", ctypes.c_int64),  # it changes with every call
        ("calling", ctypes.c_int64),
        ("game", ctypes.c_int64),
        ("guess", ctypes.c_int64),
        ("seat", ctypes.c_int64),
        ("card", ctypes.c_int64),
        ("stubborn", ctypes.c_int64),  # the `calls` of one that its own process failed to end
        ("was_interrupted", ctypes.c_int64),  # a call may have caught that, and gone on
        ("seconds", ctypes.c_double),  # in a Policy's call, what stands for both limits; else 0
    )


shared_mark: Mark | None = None
"""In a worker that its host watches: the one Mark, in memory that both can read."""


def tick_seconds() -> float:
    """How often to look at a Mark."""
    return CALL_SECONDS / _TICKS_IN_A_CALL


class CallTimer:
    """Looks at a Mark once a tick, and adds up what its current call has used.

    Sleep is counted in ticks and not timed, so that a suspended process is not taken for stuck.
    """

    def __init__(self, mark: Mark, slack: float = 1.0) -> None:
        """The limits are multiplied by `slack`."""
        self._mark = mark
        self._slack = slack
        self._call: int | None = None
        self._cpu_at_start = 0.0
        self._cpu_at_last_tick = 0.0
        self._slept = 0.0

    def tick(self, cpu_seconds: float) -> Limit | None:
        """The limit that the call has passed, given all the CPU time that its thread has had."""
        call = self._mark.calls if self._mark.calling else None
        if call is None or call != self._call:
            self._call = call
            self._cpu_at_start = cpu_seconds
            self._slept = 0.0
        elif cpu_seconds - self._cpu_at_last_tick < _IDLE_SECONDS:
            self._slept += tick_seconds()
        self._cpu_at_last_tick = cpu_seconds
        own_limit = self._mark.seconds
        if cpu_seconds - self._cpu_at_start >= self._slack * (own_limit or CALL_SECONDS):
            return Limit.COMPUTING
        return Limit.SLEEPING if self._slept >= self._slack * (own_limit or SLEEP_SECONDS) else None
