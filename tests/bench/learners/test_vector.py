import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector as wrappers

import bench
from tests.helpers import POLICY, write

COUNT = 6


def assert_same(ours, theirs):
    """An info's entries count only for the games that its `_key` names."""
    *our_arrays, our_info = ours
    *their_arrays, their_info = theirs
    for one, other in zip(our_arrays, their_arrays, strict=True):
        assert one.dtype == other.dtype
        assert np.array_equal(one, other)
    assert our_info.keys() == their_info.keys()
    for key in [key for key in their_info if key[0] != "_"]:
        games = their_info[f"_{key}"]
        assert np.array_equal(our_info[f"_{key}"], games)
        if key == "final_info":
            assert_same([our_info[key]], [their_info[key]])
        else:
            assert np.array_equal(list(our_info[key][games]), list(their_info[key][games]))


@pytest.mark.parametrize(
    "options",
    [
        {"opponent": "memory", "pairs": 2, "players": 3},
        {"opponent": "recaller", "pairs": 4, "players": 3, "load": "mine.py", "max_steps": 7},
        {"pairs": 3, "reward": "matches", "observe": "remembered", "max_steps": 9},
    ],
)
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.sampled(every=2)
def test_it_plays_what_single_environments_do(options, mode):
    write("mine.py", POLICY)
    ours = bench.vector_env(COUNT, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: bench.env(**options)] * COUNT, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] is mode
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    ours.action_space.seed(1)
    for seed in 5, None, [9, None] * 3:
        assert_same(ours.reset(seed=seed), theirs.reset(seed=seed))
        for _ in range(40):
            actions = ours.action_space.sample()
            step = ours.step(actions)
            assert_same(step, theirs.step(actions))
            assert step[-1]["action_mask"].any(axis=1).all()
            ended = step[2] | step[3]
            if mode is AutoresetMode.DISABLED and ended.any():
                assert_same(*(env.reset(options={"reset_mask": ended}) for env in (ours, theirs)))


def test_gymnasium_makes_it_and_its_wrappers_work():
    env = gymnasium.make_vec("bench.environments:Concentration-v0", 4, pairs=3, max_episode_steps=4)
    assert type(env).__name__ == "MemoryVectorEnv"
    counted = wrappers.RecordEpisodeStatistics(wrappers.FlattenObservation(env))
    counted.reset(seed=1)
    for action in range(4):
        *_, cut_short, info = counted.step(np.full(4, action))
    assert cut_short.all()
    assert (info["episode"]["r"].tolist(), info["episode"]["l"].tolist()) == ([-2] * 4, [4] * 4)
    _, infos = wrappers.DictInfoToList(env).reset()
    assert [info["action_mask"].tolist() for info in infos] == [[1] * 6] * 4


def test_bad_actions_and_options_are_refused():
    env = bench.vector_env(2, pairs=3)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([0, 0])
    env.reset(seed=1)
    for actions, message in ([0, 6], "from 0 to 5"), ([-1, 0], "not -1"), ([0.0, 1.0], "float64"):
        with pytest.raises(ValueError, match=message):
            env.step(actions)
    with pytest.raises(ValueError, match="2 whole numbers"):
        env.step([0])
    with pytest.raises(ValueError, match="a list of 2"):
        env.reset(seed=[1])
    with pytest.raises(ValueError, match="no option 'pairs'"):
        env.reset(options={"pairs": 2})
    with pytest.raises(ValueError, match="'NextStep', 'SameStep'"):
        bench.vector_env(2, autoreset_mode="never")
    with pytest.raises(ValueError, match="`n` must be"):
        bench.vector_env(0)
