"""Code that parts and meets again. Where ways meet, their values are joined into one type."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from llvmlite import ir

from bench.kernel.jit.code import Word
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.snapshot import UNBOUND
from bench.kernel.python.values.storage import blank, convert, llvm_types
from bench.kernel.python.values.value_types import (
    Refusal,
    Type,
    Union,
    Unreachable,
    Value,
    constant,
)

Case = Callable[[], Value]
"""Writes the code of one way, and returns its value."""


class Edge(NamedTuple):
    """An unfinished block, and the value that it brings to where it will jump."""

    block: ir.Block
    value: Value


def merge(emitter: Emitter, edges: Sequence[Edge], loop_type: Type | None = None) -> Value:
    """Let the edges meet in a new block, and go on there with their joined value.

    The head of a loop gives its `loop_type`, as more edges will `jump` to it later.
    """
    builder = emitter.code.builder
    if not edges:
        raise Unreachable
    if len(edges) == 1 and loop_type is None:
        [edge] = edges
        builder.position_at_end(edge.block)
        return edge.value
    joined = loop_type or emitter.inference.join_all(edge.value.type for edge in edges)
    meeting = emitter.code.block()
    builder.position_at_end(meeting)
    phis = [builder.phi(llvm_type) for llvm_type in llvm_types(emitter, joined)]
    merged = Value(joined, tuple(Word(emitter.code, phi) for phi in phis))
    for edge in edges:
        jump(emitter, edge, meeting, merged)
    builder.position_at_end(meeting)
    return merged


def jump(emitter: Emitter, edge: Edge, meeting: ir.Block, merged: Value) -> None:
    """Finish an edge's block with a jump to where `merge` has made the value `merged`."""
    emitter.code.builder.position_at_end(edge.block)
    brought = convert(emitter, edge.value, merged.type)
    for phi, word in zip(merged.words, brought.words, strict=False):
        phi.value.add_incoming(word.value, edge.block)
    emitter.code.builder.branch(meeting)


def switch(emitter: Emitter, selector: Word, cases: Mapping[int, Case]) -> Value:
    """The value of the case whose number the selector has. The last case takes any other.

    A case that would fail in Python too only bails out, as it may never arise; unless all do.
    """
    builder = emitter.code.builder
    path = emitter.path
    edges = []
    refusals = []
    blocks = [emitter.code.block() for _ in cases]
    instruction = builder.switch(selector.value, blocks[-1])
    for block, (number, case) in zip(blocks, cases.items(), strict=True):
        if block is not blocks[-1]:
            instruction.add_case(selector.like(number).value, block)
        builder.position_at_end(block)
        emitter.path = (*path, number)
        earlier = len(emitter.refusals)
        if edge := attempt(emitter, case):
            edges.append(edge)
        refusals += emitter.refusals[earlier:]
        del emitter.refusals[earlier:]
    emitter.path = path
    emitter.refusals += [refusal for refusal in refusals if not (edges and refusal.mistake)]
    return merge(emitter, edges)


def attempt(emitter: Emitter, case: Case) -> Edge | None:
    """Write a case. None if it is refused, or always bails out."""
    try:
        value = case()
    except Refusal as refusal:
        emitter.refuse(refusal)
        return None
    except Unreachable:
        return None
    return Edge(emitter.code.builder.block, value)


def choose(emitter: Emitter, condition: Word, then: Case, otherwise: Case) -> Value:
    return switch(emitter, condition, {1: then, 0: otherwise})


def if_only(emitter: Emitter, condition: Word, case: Case) -> Value:
    """A value that will not be used unless the condition holds."""
    builder = emitter.code.builder
    then = emitter.code.block()
    otherwise = emitter.code.block()
    builder.cbranch(condition.value, then, otherwise)
    builder.position_at_end(then)
    edge = attempt(emitter, case)
    if edge is None:
        return merge(emitter, [Edge(otherwise, constant(UNBOUND))])
    return merge(emitter, [edge, Edge(otherwise, blank(emitter, edge.value.type))])


def split(emitter: Emitter, action: Callable[..., Value], *values: Value) -> Value:
    """`action(*values)`, written once for each option of those values that are unions."""
    for index, value in enumerate(values):
        if isinstance(value.type, Union):
            cases = {}
            for option in value.options:
                narrowed = (*values[:index], option, *values[index + 1 :])
                tag = emitter.inference.tag(option.type)
                cases[tag] = functools.partial(split, emitter, action, *narrowed)
            return switch(emitter, value.word, cases)
    return action(*values)
