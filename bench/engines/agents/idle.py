"""The agents' processes that wait between games."""

import atexit
import os
from collections import defaultdict

from bench.engines.agents import serving
from bench.engines.agents.program import Misconduct, Program
from bench.engines.job import SECONDS_TO_LOAD
from bench.processes.shipping import CannotShip, pack
from bench.processes.starting import command_to_serve
from strategies.agents import AgentStrategy
from strategies.hashing import FIXED_HASHES


def packed(agent: AgentStrategy) -> bytes:
    """Raises CannotShip."""
    return pack((agent.python, agent.home), [agent], runs_python=False)


def _command_of(agent: AgentStrategy) -> str | list[str]:
    if agent.python:
        return command_to_serve(serving.__name__)
    return (
        agent.command if os.name == "nt" and not agent.started_by else agent.words
    )  # Windows parts the words itself


class IdlePrograms:
    def __init__(self, move_timeout: float) -> None:
        self._move_timeout = move_timeout
        self._idle: dict[str, list[Program]] = defaultdict(list)
        atexit.register(self.close)

    def take(self, agent: AgentStrategy) -> Program:
        """One that is not in a game. Raises Misconduct if none starts."""
        if self._idle[agent.name]:
            return self._idle[agent.name].pop()
        environment = {**agent.environment, **FIXED_HASHES}
        program = Program(_command_of(agent), agent.folder, environment, self._move_timeout)
        try:
            if agent.python:
                payload = packed(agent)
                program.hand_over(b"%d\n" % len(payload) + payload, SECONDS_TO_LOAD)
        except (Misconduct, CannotShip) as error:
            is_slow = isinstance(error, Misconduct) and error.was_silent
            cause = (
                f"its __init__ took over {SECONDS_TO_LOAD} seconds" if is_slow else f"it {error}"
            )
            raise Misconduct(f"did not start: {cause}", program.last_words().rstrip()) from None
        except BaseException:
            program.kill()
            raise
        return program

    def put_back(self, agent: AgentStrategy, program: Program) -> None:
        self._idle[agent.name].append(program)

    def close(self) -> None:
        atexit.unregister(self.close)
        programs = [program for idle in self._idle.values() for program in idle]
        self._idle.clear()
        try:
            for program in programs:
                program.end_input()
            for program in programs:
                program.dismiss()
        finally:
            for program in programs:
                program.kill()
