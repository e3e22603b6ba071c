"""Turn code that branches, but has no loop or store, into one block that chooses among values.

Games branch at random, so a branch is often mispredicted; and vectors cannot branch at all.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from llvmlite import ir

from bench.kernel.jit.code import I1, Code


def _in_order(block: Any, seen: set[Any]) -> list[Any]:
    """Each block comes after all that lead to it."""
    seen.add(block)
    later: list[Any] = []
    for target in _targets(block.terminator) if block.terminator else ():
        if target not in seen:
            later = _in_order(target, seen) + later
    return [block, *later]


def _targets(jump: Any) -> list[Any]:
    if isinstance(jump, ir.SwitchInstr):
        return [jump.default, *(target for _, target in jump.cases)]
    return [each for each in jump.operands if isinstance(each, ir.Block)]


def flatten(code: Code, start: Any, risky_loads: Collection[Any], harmless: Any) -> None:
    """Move all that follows `start` into it, up to the current block, which is unfinished.

    On a path that is not taken, `risky_loads` read the address `harmless`, and divisors are 1.
    """
    builder = code.builder
    blocks = _in_order(start, set())
    edges: dict[Any, dict[Any, Any]] = defaultdict(dict)
    bodies = [(block, block.instructions, block.terminator) for block in blocks]
    start.instructions = []
    start.terminator = None
    builder.position_at_end(start)

    def choose(condition: Any, then: Any, otherwise: Any) -> Any:
        choice = builder.select(condition, then, otherwise)
        choice.set_metadata("unpredictable", code.module.add_metadata([]))
        return choice

    for block, instructions, jump in bodies:
        reached = I1(block is start)
        for taken in edges[block].values():
            reached = choose(taken, I1(1), reached)  # unlike `or`, this stops an undefined value
        for each in instructions[:-1] if jump else instructions:
            if isinstance(each, ir.PhiInstr) and block is not start:
                value, *others = (
                    (word, source) for word, source in each.incomings if source in edges[block]
                )
                chosen = value[0]
                for word, source in others:
                    chosen = choose(edges[block][source], word, chosen)
                _become(each, builder.select(I1(1), chosen, chosen), start)
            elif each in risky_loads:
                each.operands = [choose(reached, each.operands[0], harmless)]
                each.set_metadata("invariant.load", code.module.add_metadata([]))
            elif each.opname == "sdiv":
                each.operands = [each.operands[0], choose(reached, each.operands[1], each.type(1))]
            start.instructions.append(each)
            builder.position_at_end(start)
        for target, condition in _conditions(builder, jump):
            taken = choose(reached, condition, I1(0))
            edges[target][block] = choose(taken, I1(1), edges[target].get(block, I1(0)))
    for block in blocks[1:]:
        code.function.blocks.remove(block)


def _become(phi: Any, choice: Any, block: Any) -> None:
    """In place, as other instructions refer to it."""
    block.instructions.remove(choice)
    phi.__class__ = type(choice)
    phi.opname = choice.opname
    phi.operands = choice.operands


def _conditions(builder: Any, jump: Any) -> list[tuple[Any, Any]]:
    if isinstance(jump, ir.SwitchInstr):
        cases = [
            (target, builder.icmp_unsigned("==", jump.value, tag)) for tag, target in jump.cases
        ]
        otherwise = I1(1)
        for _, condition in cases:
            otherwise = builder.and_(otherwise, builder.not_(condition))
        return [*cases, (jump.default, otherwise)]
    if isinstance(jump, ir.ConditionalBranch):
        condition, then, otherwise = jump.operands
        return [(then, condition), (otherwise, builder.not_(condition))]
    return [(jump.operands[0], I1(1))] if jump else []
