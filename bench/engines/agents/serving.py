"""The program that plays a subclass of Agent: it turns the protocol's lines into calls."""

import os
import sys
import traceback
from typing import TextIO

from bench.processes.shipping import unpack
from strategies.agents import Agent, Policy
from strategies.homes import move_to
from strategies.origins import is_users_file
from strategies.seeding import reseed


def serve() -> None:
    """Its input starts with a size and that many bytes: the agent, packed."""
    lines = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the agent prints is no answer
    sys.stdout = sys.stderr
    try:
        given, home = unpack(lines.read(int(lines.readline())))
        move_to(home)  # for good: the process is the agent's alone
        agent = given() if isinstance(given, type) else given
        if isinstance(agent, Policy):
            from bench.engines.agents.policy import PolicyAgent

            agent = PolicyAgent(agent)
        print("ready", file=answers)
        for line in lines:
            _act(agent, *line.decode().split(), answers=answers)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        traceback.print_list([frame for frame in frames if is_users_file(frame.filename)])
        sys.exit("".join(traceback.format_exception_only(error)).rstrip())


def _act(agent: Agent, event: str, *fields: str, answers: TextIO) -> None:
    match event, fields:
        case "game", (pairs, columns, players, seat, rules, seed):
            reseed(int(seed))
            agent.game(int(pairs), int(columns), int(players), int(seat), rules, int(seed))
        case "shown", (seat, position, kind, face):
            agent.shown(int(seat), int(position), int(kind), face)
        case "taken", _:
            agent.taken(*map(int, fields))
        case "pick", (card, *offer):
            answer = str(agent.pick(int(card), bool(offer)))
            print(answer.strip() or repr(answer), file=answers)  # a blank line would be no answer
        case "end", _:
            agent.end(list(map(int, fields)))
