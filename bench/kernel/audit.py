"""Compare a strategy's compiled functions with its Python, on the Views of real games.

The kernel plays as usual, but its calls go through Python, which copies the lanes each time.
"""

import ctypes
import functools
import itertools
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.errors import MISMATCH_ADVICE, EngineMismatchError
from bench.game import chance
from bench.game.notes import Notes
from bench.game.supervision import Overdue, Supervisor
from bench.kernel.engine import Kernel
from bench.kernel.lanes.layout import LANES, Upkeep
from bench.kernel.offers import offer_of
from reports.labels import Seating, versus
from strategies import View
from strategies.hints import describe_exception, show_cards
from strategies.strategy import ROLES

_CHOOSER = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)
_GAME = "table memory offers turned passes last started row clock tick now"
_SETS = ("table", "unseen", "singles", "pairs", "match", "face_up", "last_guess", "my_last_guess")
Columns = dict[str, NDArray[Any]]


def audit(kernel: Kernel, labels: Seating, seat: int, games: range, wanted: int) -> int:
    """Compare at least `wanted` Views, spread over the games, or all; and return how many."""
    spec = kernel.seats[labels[seat]].spec
    arguments = spec.arguments(kernel.rules.pairs)
    top_bit = kernel.form.nowhere
    calls = _record(kernel, labels, seat, games)
    some = slice(None, None, max(1, sum(len(lanes["row"]) for lanes in calls) // wanted))
    supervisor = Supervisor()
    compared = 0
    with supervisor.watching(0):
        for card, lanes in enumerate(calls):
            function = getattr(spec.strategy, ROLES[card])
            fields = _columns(kernel, lanes, card)
            for view, offer, notes, after, row in _cases(kernel, lanes, fields, some):
                try:
                    answer = supervisor.call(function, view, *arguments, *notes)
                except (Exception, SystemExit, Overdue) as error:
                    answer = error
                if offer_of(answer, view, card, top_bit) != offer or notes != after:
                    where = f"game {games[row]} of {versus(labels)}"
                    sides = (offer, after), (answer, notes)
                    raise _difference(spec.label, ROLES[card], where, view, top_bit, *sides)
                compared += 1
    return compared


def _record(kernel: Kernel, labels: Seating, seat: int, games: range) -> list[Columns]:
    """For each card: the state of every lane in which the strategy answered without a doubt."""
    own = kernel.seats[labels[seat]]
    copies: tuple[list[Columns], list[Columns]] = ([], [])
    hooks = []

    def adjust(state: Any, notes: list[Any]) -> None:
        watched = {
            name: state[name].reshape(-1, *state[name].shape[2:])
            if state[name].ndim > 2
            else state[name].reshape(-1)
            for name in _GAME.split()
        }
        watched |= {
            "scores": state["seats"]["score"][0],
            "my_last": state["seats"]["last"][0, seat],
        }
        if own.upkeep & Upkeep.SEEN_AT:
            watched["seen_at"] = state["seen_at"][0].T
        watched["after"] = kept = notes[seat].transpose(1, 2, 0)

        def hook(card: int, choose: Any, *arguments: int) -> None:
            before = kept.copy()
            choose(*arguments)
            copy = {name: array.copy() for name, array in watched.items()}
            copies[card].append(copy | {"notes": before, "asked": np.array([arguments[2]])})

        for card, address in enumerate(own.choosers.code.addresses):
            hooks.append(_CHOOSER(functools.partial(hook, card, _CHOOSER(address))))
            state["seats"]["choose"][0, seat, card] = ctypes.cast(hooks[-1], ctypes.c_void_p).value
        state["shared"] = 0
        state["upkeep"] |= int(Upkeep.KNOWN | Upkeep.HINTED | Upkeep.LAST_GUESSES)

    kernel.play(labels, games, adjust)
    return [_answered(each, seat) for each in copies if each]


def _answered(copies: list[Columns], seat: int) -> Columns:
    """Every array gets a first axis of calls, in place of its last axis of lanes."""
    stacked = {name: np.stack([copy[name] for copy in copies]) for name in copies[0]}
    asked = (stacked["asked"] >> np.arange(LANES) & 1).astype(bool) & stacked["offers"].any(axis=1)
    calls, lanes = np.nonzero(asked)
    found = {name: array[calls, ..., lanes % array.shape[-1]] for name, array in stacked.items()}
    return found | {"scores": found["scores"][:, [seat, 1 - seat]]}


def _whole(words: NDArray[np.int64]) -> NDArray[Any]:
    """The last axis of 64-bit words, as numbers."""
    if words.shape[-1] == 1:
        return words[..., 0]
    return words[..., 1].astype(object) << 64 | words[..., 0].astype(np.uint64).astype(object)  # type: ignore[no-any-return]


def _columns(kernel: Kernel, lanes: Columns, card: int) -> Columns:
    """The fields of the Views, worked out apart from the compiled code's own way."""
    rules = kernel.rules
    bits = [1 << at for at in range(kernel.form.nowhere)] + [0]
    table = _whole(lanes["table"])
    bit = np.array(bits, np.int64 if kernel.form.words == 1 else object)
    known, *mates = _whole(lanes["memory"]).T
    hinted = functools.reduce(operator.or_, mates)
    turned = bit[lanes["turned"][:, 0]] * card
    face_up = turned[:, 0]
    singles = known & ~hinted
    word = (
        lanes["clock"]
        + lanes["tick"]
        + np.uint64(chance.Stream.COIN * chance.STREAM_LENGTH * chance.GAMMA % 2**64)
    )
    for shift, multiplier in zip((30, 27), chance.MULTIPLIERS, strict=True):
        word = (word ^ word >> shift) * np.uint64(multiplier)
    constants = {"columns": rules.columns, "by_rank": rules.by_rank, "extra_turn": rules.extra_turn}
    columns = {
        "table": table & ~face_up,
        "unseen": table & ~face_up & ~known,
        "singles": singles & ~face_up,
        "pairs": known & hinted & ~face_up,
        "match": known & turned[:, 1:].sum(axis=1),
        "face_up": face_up,
        "face_up_was_unseen": face_up & ~known != 0,
        "last_guess": bit[lanes["last"]].sum(axis=1),
        "my_last_guess": bit[lanes["my_last"]].sum(axis=1),
        "my_score": lanes["scores"][:, 0],
        "their_score": lanes["scores"][:, 1],
        "can_pass": singles & singles - 1 != 0,
        "opponent_passed": lanes["passes"] != 0,
        "coin": ((word ^ word >> 31) >> 11) / 2**53,
        "guesses": lanes["now"] - lanes["started"],
        **{name: np.full(len(table), value) for name, value in constants.items()},
    }
    if "seen_at" in lanes:
        remembered = (known & ~face_up)[:, None] & bit[: rules.cards] != 0
        columns["seen_at"] = np.where(remembered, lanes["seen_at"][:, : rules.cards] >> 7, -1)
    return columns


def _cases(kernel: Kernel, lanes: Columns, fields: Columns, some: slice) -> Iterator[Any]:
    """Each View, its compiled offer, any notes before and after, and its row."""
    values: dict[str, Any] = {name: column[some].tolist() for name, column in fields.items()}
    values["seen_at"] = (
        map(tuple, values["seen_at"]) if "seen_at" in values else itertools.repeat(View().seen_at)
    )
    views = map(View._make, zip(*(values[name] for name in View._fields), strict=False))
    before: Any = itertools.repeat([])
    after = before
    if lanes["notes"].shape[1]:
        before, after = (
            [[Notes(each)] for each in _whole(lanes[name][some]).tolist()]
            for name in ("notes", "after")
        )
    return zip(
        views,
        _whole(lanes["offers"][some]).tolist(),
        before,
        after,
        lanes["row"][some].tolist(),
        strict=False,
    )


def _difference(
    label: str, role: str, where: str, view: View, top_bit: int, compiled: Any, python: Any
) -> EngineMismatchError:
    def describe(offer: int, notes: list[Notes]) -> str:
        text = "PASS" if offer < 0 else f"the positions {show_cards(offer, 64)}"
        return text + "".join(f", leaving the notes {list(each)}" for each in notes)

    answer, notes = python
    in_python = (
        describe(offer, notes)
        if (offer := offer_of(answer, view, ROLES.index(role), top_bit))
        else repr(answer)[:80]
    )
    if isinstance(answer, BaseException):
        in_python = f"raised {describe_exception(answer)}"
    shown = {
        name: value for name, value in view._asdict().items() if value != getattr(View(), name)
    }
    fields = ", ".join(
        f"{name}={hex(value) if name in _SETS else value}" for name, value in shown.items()
    )
    return EngineMismatchError(
        f"The compiled `{role}` of {label} differs from its Python in {where}, so the results "
        f"cannot be trusted.\n  View({fields})\n  compiled: {describe(*compiled)}\n  Python:   "
        f"{in_python}\n{MISMATCH_ADVICE}"
    ).about(label)
