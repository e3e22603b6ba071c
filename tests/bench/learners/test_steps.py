"""The compiled step against the reference engine, step for step."""

import numpy as np
import pytest

import bench
from bench.engines.learners import tables as module
from bench.engines.learners.tables import Tables
from bench.errors import EngineMismatchError, FaultError
from bench.kernel.one_game.lessons import IDLE, NOBODY, START, Learner, Lesson
from strategies import Catalog, Strategy
from tests.conformance import table
from tests.helpers import rules_of, write

REMEMBERING = Learner("remembered", max_steps=9)
OPPONENTS = [
    name for name, kind in table.KINDS.items() if kind.runs_as != "agent" and name != "policy"
]


def assert_agree(lesson, specs, steps=150, count=5):
    """Returns the kernel's tables. Some actions are illegal, and some rows are left idle."""
    ours, theirs = (Tables(lesson, specs, count, by_the_reference=way) for way in (False, True))
    generator = np.random.default_rng(1)
    for tables in ours, theirs:
        for index in range(count):
            tables.seed(index, index)
    actions = np.full(count, START)
    for _ in range(steps):
        for tables in ours, theirs:
            tables.actions[:] = actions
            tables.step()
            tables.actions[:] = IDLE
        assert ours.rows.tobytes() == theirs.rows.tobytes()
        rows = ours.rows
        actions = (generator.random(rows["mask"].shape) + 0.7 * rows["mask"]).argmax(axis=1)
        actions[generator.random(count) < 0.1] = IDLE
        actions[(rows["mover"] == NOBODY) & (generator.random(count) < 0.5)] = START
    assert rows["game"].any()
    return ours


@pytest.mark.parametrize("rule", table.RULES)
@pytest.mark.parametrize("kind", OPPONENTS)
@pytest.mark.sampled(every=15)
def test_every_kind_of_opponent_under_every_rule(kind, rule):
    rules = rules_of(4, **table.RULES[rule])
    catalog = Catalog([write("mine.py", table.KINDS[kind].source)])
    opponent = catalog.spec(f"mine:{table.KINDS[kind].recall}".rstrip(":"))
    others = rules.players - 1
    lesson = Lesson(rules, (Learner(), *[None] * others), seat=None)
    ours = assert_agree(lesson, [catalog.spec("random"), *[opponent] * others])
    assert bool(ours.why_python) == (others > 0 and table.KINDS[kind].runs_as != "compiled")


@pytest.mark.parametrize(
    ("pairs", "learners", "seat", "reward"),
    [
        (5, (None, REMEMBERING, None, Learner()), 2, "score"),
        (3, (Learner(), REMEMBERING), 0, "matches"),
        (40, (REMEMBERING, None), 1, "matches"),
        (8, (Learner(), *[None] * 5), None, "score"),
    ],
)
@pytest.mark.sampled(every=4)
def test_other_lessons(pairs, learners, seat, reward):
    spec = Catalog().spec("optimal" if len(learners) == 2 else "memory:forget=0.1,slip=0.2")
    lesson = Lesson(rules_of(pairs, len(learners)), learners, seat, reward)
    assert not assert_agree(lesson, [spec] * len(learners)).why_python


def test_the_reference_engine_finishes_a_game_that_bails_out():
    def first(view, notes):
        notes[0] += 1
        if view.coin < 0.2:
            return view.table & ~((notes[0] << 70) % 11 % 2)
        return view.pairs or view.unseen

    huge = Strategy("huge", first, lambda view, notes: view.match or view.table, notes=1)
    lesson = Lesson(rules_of(5), (Learner(), None), seat=None)
    ours = assert_agree(lesson, Catalog().specs(["random", huge]), count=20)
    assert ours._episodes
    assert not ours.why_python


def test_an_opponents_fault_is_an_error_and_then_it_needs_a_reset():
    lost = Strategy("lost", lambda view: view.pairs, lambda view: view.table)
    env = bench.vector_env(3, lost, seat=1, extra_turn=False)
    env.reset(seed=1)
    env.step([0, 0, 0])
    with pytest.raises(FaultError, match="lost, as Player 2 at guess 2, named no card"):
        env.step([1, 1, 1])
    with pytest.raises(Exception, match="Call reset"):
        env.step([2, 2, 2])
    env.reset()
    env.step([0, 0, 0])


def test_the_first_games_are_checked(monkeypatch):
    env = bench.env("memory", pairs=1, seat=2)
    monkeypatch.setattr(module.Episode, "_earned", lambda self, role: self.state.over / 4)
    with pytest.raises(EngineMismatchError):
        env.reset(seed=1)
