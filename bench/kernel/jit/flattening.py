"""Turn code that branches, but has no loop or store, into one block that chooses among values.

Games branch at random, so a branch is often mispredicted; and vectors cannot branch at all.
"""

from collections import defaultdict
from collections.abc import Collection

from llvmlite import ir

from bench.kernel.jit.code import I1, Code, Word


def _in_order(block: ir.Block, seen: set[ir.Block]) -> list[ir.Block]:
    """The blocks from this one on, each after all that lead to it."""
    seen.add(block)
    later: list[ir.Block] = []
    for target in _targets(block.terminator) if block.terminator else ():
        if target not in seen:
            later = _in_order(target, seen) + later
    return [block, *later]


def _targets(jump: ir.Terminator) -> list[ir.Block]:
    if isinstance(jump, ir.SwitchInstr):
        return [jump.default, *(target for _, target in jump.cases)]
    return [operand for operand in jump.operands if isinstance(operand, ir.Block)]


def flatten(
    code: Code, start: ir.Block, risky_loads: Collection[ir.Instruction], harmless: ir.Value
) -> None:
    """Move all that follows `start` into it, up to the current block, which is unfinished.

    On a path that is not taken, `risky_loads` read the address `harmless`, and divisors are 1.
    """
    builder = code.builder
    blocks = _in_order(start, set())
    # By target and source: whether the code goes that way.
    edges: dict[ir.Block, dict[ir.Block, ir.Value]] = defaultdict(dict)
    bodies = [(block, block.instructions, block.terminator) for block in blocks]
    start.instructions = []
    start.terminator = None
    builder.position_at_end(start)

    for block, instructions, jump in bodies:
        reached = I1(block is start)
        for taken in edges[block].values():
            reached = _select(code, taken, I1(1), reached)  # `or` would let an undefined value in
        for instruction in instructions[:-1] if jump else instructions:
            if isinstance(instruction, ir.PhiInstr) and block is not start:
                _turn_into_select(code, instruction, edges[block])
            elif instruction in risky_loads:
                [address] = instruction.operands
                instruction.operands = [_select(code, reached, address, harmless)]
                instruction.set_metadata("invariant.load", code.module.add_metadata([]))
            elif instruction.opname == "sdiv":
                dividend, divisor = instruction.operands
                instruction.operands = [dividend, _select(code, reached, divisor, divisor.type(1))]
            start.instructions.append(instruction)
            builder.position_at_end(start)
        for target, condition in _conditions(builder, jump):
            taken = _select(code, reached, condition, I1(0))
            edges[target][block] = _select(code, taken, I1(1), edges[target].get(block, I1(0)))
    for block in blocks[1:]:
        code.function.blocks.remove(block)


def _select(code: Code, condition: ir.Value, then: ir.Value, otherwise: ir.Value) -> ir.Value:
    return Word(code, code.builder.select(condition, then, otherwise)).unpredictable().value


def _turn_into_select(code: Code, phi: ir.PhiInstr, taken: dict[ir.Block, ir.Value]) -> None:
    """Make a phi choose by which edge was taken. It changes in place, as others refer to it."""
    (chosen, _), *others = [(word, source) for word, source in phi.incomings if source in taken]
    for word, source in others:
        chosen = _select(code, taken[source], word, chosen)
    choice = code.builder.select(I1(1), chosen, chosen)
    code.builder.block.instructions.remove(choice)
    phi.__class__ = type(choice)
    phi.opname = choice.opname
    phi.operands = choice.operands


def _conditions(
    builder: ir.IRBuilder, jump: ir.Terminator | None
) -> list[tuple[ir.Block, ir.Value]]:
    """Each target of a jump, and when it goes there."""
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
