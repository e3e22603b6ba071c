import numpy as np
import pytest

import bench
from bench.errors import FaultError
from strategies import Policy, StrategyError
from tests.helpers import IDENTITY, POLICY, figures, rows_of, write

COUNTING = (
    POLICY
    + """
class Counting(Recaller):
    "Its play rests on how often it has been called in the game, as a recurrent network's may."

    calls = 0

    def act(self, observations, masks, starts):
        self.calls = np.where(starts, 0, self.calls + 1)
        sound = super().act(observations, masks, starts)
        highest = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
        self.last = np.where(self.calls % 5 == 3, highest, sound)
        return self.last

class Seeing(Policy):
    "It needs no memory, and checks what it is given."

    observe = "remembered"
    rows = None

    def act(self, observations, masks, starts):
        self.rows = self.rows or len(masks)
        assert observations.shape == masks.shape == (self.rows, 8) and starts.shape == (self.rows,)
        assert masks.any(axis=1).all()
        face_up = (observations * (1 - masks)).max(axis=1, keepdims=True)
        has_a_mate = (observations[:, :, None] == observations[:, None, :]).sum(axis=2) > 1
        is_good = np.where(face_up > 0, observations == face_up, has_a_mate)
        return (masks * np.where(observations == 0, 2, 1 + 2 * is_good)).argmax(axis=1)
"""
)
MISBEHAVING = """
import os, time
import numpy as np
from strategies import Policy

class Mine(Policy):
    def act(self, observations, masks, starts):
        {}
"""


class Lucky(Policy):
    def act(self, observations, masks, starts):
        return (np.random.random(masks.shape) * masks).argmax(axis=1)


@pytest.mark.parametrize(
    ("specs", "one_by_one"),
    [
        (["counting"], ["counting"]),
        (["counting", "seeing"], ["counting"]),
        (["counting", "optimal:capacity=3"], []),
        (["recaller", "seeing"], []),
        (["recaller"], []),
    ],
    ids=str,
)
@pytest.mark.sampled(every=5)
def test_its_rows_are_those_of_one_game_at_a_time_on_the_reference_engine(specs, one_by_one):
    options = {"load": write("mine.py", COUNTING), "pairs": 4, "games": 60}
    notices = []
    rows = rows_of(*specs, notify=notices.append, **options).sort(IDENTITY)
    assert rows.equals(rows_of(*specs, engine="reference", **options).sort(IDENTITY))
    assert [notice.split()[0] for notice in notices if "one game at a" in notice] == one_by_one
    assert not [notice for notice in notices if "reference engine" in notice]


def test_rows_are_used_again_and_it_scores_as_memory_does():
    options = {"pairs": 4, "fixed_seats": True, "seed": 1, "load": write("mine.py", COUNTING)}
    summary = bench.run(["recaller", "random"], games=6000, **options)
    exact = bench.exact(["memory", "random"], pairs=4).values["memory", "random"]
    assert summary.runs_as == {"recaller": "policy", "random": "compiled"}
    assert summary.overall.games == 6000
    assert summary.overall.scores[0] == pytest.approx(exact.p1_score, abs=0.02)


@pytest.mark.slow
def test_its_chance_repeats_with_the_seed_on_any_number_of_threads():
    options = {"pairs": 4, "games": 9000, "seed": 1}
    one = bench.run([Lucky, "memory"], threads=1, **options)
    other = bench.run([Lucky, "memory"], threads=3, out="rows.csv", **options)
    assert figures(one) == figures(other)


def test_as_an_opponent_it_is_a_frozen_copy_whose_chance_follows_the_seed():
    policy = Lucky()
    env = bench.vector_env(8, policy, pairs=4, seat=2)
    policy.act = None
    before = np.random.get_state()[1].tolist()
    first, again, other = (env.reset(seed=seed)[0].tolist() for seed in (1, 1, 9))
    assert first == again != other
    assert np.random.get_state()[1].tolist() == before


def test_an_opponent_that_minds_waiting_gets_a_copy_for_each_game(capsys):
    options = {"opponent": "counting", "pairs": 4, "load": write("mine.py", COUNTING)}
    together = bench.vector_env(4, **options)
    assert "one game at a time" in capsys.readouterr().err
    alone = [bench.env(**options) for _ in range(4)]
    together.reset(seed=0)
    for seed, env in enumerate(alone):
        env.reset(seed=seed)
    for action in range(4):
        expected = [env.step(action)[0] for env in alone]
        assert np.array_equal(together.step([action] * 4)[0], expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "return np.zeros(len(masks), int)",
            "at guess 1, named position 0, which is not face down",
        ),
        ("return np.full(len(masks), -1)", "named position -1"),
        ("return masks.argmax(axis=1) / 1", "returned an array of float64"),
        ("return 3", r"with the shape \(\), and not a whole number for each of its 1024 rows"),
        ("return 1 / 0", r"raised ZeroDivisionError.*mine.py, line 8"),
        ("time.sleep(99)", "gave no answer within 0.5 seconds"),
        ("os._exit(1)", "crashed its process in `act`"),
        ("return masks.argmax(axis=1)", "kept a game going past"),
    ],
)
@pytest.mark.sampled(every=8)
def test_faults(line, message):
    options = {"players": 1, "pairs": 4, "games": 50, "seed": 1, "move_timeout": 0.5}
    with pytest.raises(FaultError, match=message):
        bench.run("mine", load=write("mine.py", MISBEHAVING.format(line)), **options)


def test_what_it_observes_is_checked():
    with pytest.raises(StrategyError, match="'shown' or 'remembered', not 'all'"):
        bench.run(type("Mine", (Lucky,), {"observe": "all"}))
