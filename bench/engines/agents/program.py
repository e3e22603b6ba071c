"""An agent's process, which may do anything: stay silent, flood, exit, or never let go."""

import codecs
import contextlib
import os
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from bench.game.printout import Printout
from bench.processes.ending import kill_descendants
from bench.processes.worker import agent_starting
from groundwork.labels import printable
from groundwork.messages import Option

_LONGEST_ANSWER = 1000  # bytes
_LINES_KEPT = 6
_LONGEST_QUOTE = 200
_TICKS_IN_A_WAIT = 20
_LONGEST_TICK = 0.1
_SECONDS_TO_END = 2.0


class Misconduct(Exception):
    """What a program did wrong, as the rest of a sentence."""

    def __init__(self, deed: str, advice: str = "", was_silent: bool = False) -> None:
        super().__init__(deed)
        self.advice = advice
        self.was_silent = was_silent


def quoted(line: str) -> str:
    line = printable(line.rstrip())
    return line if len(line) <= _LONGEST_QUOTE else f"{line[:_LONGEST_QUOTE]}..."


class Program:
    """Reads and writes block, which is quick on every system. A thread ends an overdue process."""

    def __init__(
        self,
        command: str | Sequence[str],
        folder: str,
        environment: Mapping[str, str],
        timeout: float,
    ) -> None:
        """Raises Misconduct if it does not start."""
        self.printout: Printout | None = None
        """Where its standard error is shown."""
        self._timeout = timeout
        self._exchanged = deque[str](maxlen=_LINES_KEPT)
        self._errors = deque[bytes](maxlen=_LINES_KEPT)
        self._wait: tuple[object, float] | None = None
        """A token for the wait that is under way, and its limit."""
        self._is_overdue = False
        self._has_answered = False
        self._ended = threading.Event()
        try:
            self._process: Any = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env=environment,
                process_group=0,  # Ctrl-C is for us to handle; by its session, a host finds it
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except (OSError, ValueError) as error:
            raise Misconduct(
                f"did not start ({getattr(error, 'strerror', error)})",
                "Check the command. No shell runs it, so a program in this folder is ./NAME, and a "
                "script comes after what runs it, as in `python player.py`.",
            ) from None
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        threading.Thread(target=self._keep_time, daemon=True).start()

    def _listen(self) -> None:
        with open(self._process.stderr.fileno(), "rb", closefd=False) as stream:
            while line := stream.readline(_LONGEST_ANSWER):
                self._errors.append(line)
                if self.printout and not self.printout.is_full:
                    self.printout.write(f"{quoted(line.decode(errors='replace'))}\n")
        self._process.stderr.close()

    def _keep_time(self) -> None:
        """Time is counted in ticks, so that a pause of the whole machine is no fault."""
        tick = min(self._timeout / _TICKS_IN_A_WAIT, _LONGEST_TICK)
        watched = None
        waited = 0.0
        while not self._ended.wait(tick):
            wait = self._wait
            waited = waited + tick if wait is watched else 0.0
            watched = wait
            if wait and waited >= wait[1]:
                self._is_overdue = True
                self._kill()

    @contextlib.contextmanager
    def _waiting(self, seconds: float) -> Iterator[None]:
        self._wait = object(), seconds
        try:
            with contextlib.nullcontext() if self._has_answered else agent_starting():
                yield
        finally:
            self._wait = None

    def _write(self, content: bytes) -> None:
        """If the program has gone, the next read says so."""
        unwritten = memoryview(content)
        with contextlib.suppress(OSError):
            while unwritten:
                unwritten = unwritten[self._process.stdin.write(unwritten) :]

    def _send(self, lines: Sequence[str]) -> None:
        self._exchanged.extend(f"> {line}" for line in lines)
        self._write("\n".join([*lines, ""]).encode())

    def tell(self, lines: Sequence[str]) -> None:
        with self._waiting(self._timeout):
            self._send(lines)

    def ask(self, lines: Sequence[str]) -> str:
        """Send some lines, and return the one that it answers with."""
        with self._waiting(self._timeout):
            self._send(lines)
            return self._answer(self._timeout)

    def hand_over(self, content: bytes, seconds: float) -> None:
        """Send what is no part of the protocol, and wait for a line."""
        with self._waiting(seconds):
            self._write(content)
            self._answer(seconds)
        self._exchanged.clear()

    def _answer(self, seconds: float) -> str:
        output: IO[bytes] = self._process.stdout
        received = b""
        while b"\n" not in received and len(received) <= _LONGEST_ANSWER:
            if not (more := output.read(_LONGEST_ANSWER + 1)):
                self._note(received)
                raise self._silence(seconds)
            received = (received + more).removeprefix(codecs.BOM_UTF8).lstrip()  # no blank lines
        answer, *others = self._note(received)
        if others or len(answer) >= _LONGEST_ANSWER or b"\n" not in received:
            raise Misconduct(
                "wrote more than one short line in answer",
                "Standard output is only for the answer to a `pick`. Print the rest to standard "
                "error.",
            )
        self._has_answered = True
        return answer

    def _note(self, received: bytes) -> list[str]:
        lines = received.decode("utf-8-sig", errors="replace").strip().split("\n")
        if received:
            self._exchanged.extend(f"< {line}" for line in lines[:2])
        return lines

    def _silence(self, seconds: float) -> Misconduct:
        if self._is_overdue and not self._has_answered:
            return Misconduct(
                f"did not answer within {seconds:g} seconds of being started",
                "Its first answer includes its start. If that is slow, raise "
                + Option("move_timeout")
                + ". Otherwise, end each answer with a newline, and flush it.",
                was_silent=True,
            )
        if self._is_overdue:
            return Misconduct(
                f"did not answer within {seconds:g} seconds",
                "End each answer with a newline, and flush it. If the agent is only slow, raise "
                + Option("move_timeout")
                + ".",
                was_silent=True,
            )
        try:
            deed = f"exited with status {self._process.wait(_SECONDS_TO_END)}"
        except subprocess.TimeoutExpired:
            deed = "closed its standard output"
        return Misconduct(deed, "One process plays many games, and ends when its input does.")

    def last_words(self) -> str:
        """End the process. Returns the last lines exchanged, and of its standard error."""
        self.kill()
        errors = [line.decode(errors="replace") for line in self._errors.copy()]
        parts = {
            "The last lines to it (>) and from it (<)": self._exchanged,
            "The end of its standard error": errors,
        }
        return "".join(
            "\n  ".join([f"{title}:", *map(quoted, lines)]) + "\n"
            for title, lines in parts.items()
            if lines
        )

    def end_input(self) -> None:
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def dismiss(self) -> None:
        """It gets a moment to end by itself, and to save what it wants to."""
        try:
            self.end_input()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_END)
        finally:
            self.kill()

    def kill(self) -> None:
        if self._ended.is_set():
            return
        self._ended.set()
        self._kill()
        self._process.wait()
        self._listener.join(_SECONDS_TO_END)
        self.end_input()
        self._process.stdout.close()

    def _kill(self) -> None:
        """Also whatever it has started, which may hold its output open."""
        if self._process.returncode is None:
            kill_descendants(self._process.pid)
        if hasattr(os, "killpg"):
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
