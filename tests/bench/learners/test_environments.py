import copy
import itertools
import pickle
import random
import re

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import bench
from strategies import Strategy
from tests.conformance.table import KINDS
from tests.helpers import finish, start, write

RULES = [{}, {"pairs": 6, "match": "rank", "extra_turn": False, "players": 3, "columns": 4}]


def play(env, seed, choose):
    """The observations, rewards and infos of one game."""
    observation, info = env.reset(seed=seed)
    steps = [(observation, 0, info)]
    has_ended = False
    while not has_ended:
        observation, reward, over, cut_short, info = env.step(choose(observation, info))
        steps.append((observation, reward, info))
        has_ended = over or cut_short
    return steps


def remembering():
    """A policy that plays as `memory` does, from observations and masks alone."""
    kinds = {}
    last = None

    def choose(observation, info):
        nonlocal last
        kinds.update({place: observation[place] for place in np.flatnonzero(observation)})
        legal = np.flatnonzero(info["action_mask"]).tolist()
        known = [place for place in legal if place in kinds]
        firsts = [last] if len(legal) % 2 else known
        good = [a for a in known for b in firsts if a != b and kinds[a] == kinds[b]]
        last = (good or [place for place in legal if place not in kinds] or [0])[0]
        return last

    return choose


@pytest.mark.filterwarnings("error", "ignore:.*not having a spec")
@pytest.mark.parametrize(
    "options", [{"pairs": 4}, *({"opponent": "memory:capacity=3", **rules} for rules in RULES)]
)
def test_gymnasium_accepts_it(options):
    check_env(bench.env(render_mode="ansi", **options))


@pytest.mark.filterwarnings("ignore::UserWarning")  # it wants no dict, but for its own games
@pytest.mark.parametrize("rules", [*RULES, {"players": 1, "pairs": 3}])
def test_pettingzoo_accepts_it(rules):
    checks = pytest.importorskip("pettingzoo.test")
    checks.api_test(bench.pettingzoo_env(**rules), num_cycles=300)
    checks.seed_test(lambda: bench.pettingzoo_env(**rules), num_cycles=50)
    checks.render_test(lambda render_mode: bench.pettingzoo_env(render_mode=render_mode, **rules))


def test_observations_are_enough_to_score_as_memory_does_and_rewards_are_the_score():
    env = bench.env("random-then-memory", pairs=4)
    scores = [sum(step[1] for step in play(env, seed, remembering())) for seed in range(1500)]
    values = bench.exact(["memory", "random-then-memory"], pairs=4).values
    edge = values["memory", "random-then-memory"].p1_score
    edge -= values["random-then-memory", "memory"].p1_score
    assert np.mean(scores) == pytest.approx(0.5 + edge / 2, abs=0.035)
    assert set(scores) == {0, 0.5, 1}


def test_alone_the_rewards_count_the_guesses():
    env = bench.env(pairs=3)
    returns = [sum(step[1] for step in play(env, seed, remembering())) for seed in range(600)]
    assert np.mean(returns) == pytest.approx(-13 / 3, abs=0.08)


def test_the_observation_holds_only_what_was_shown_since_the_player_last_acted():
    pytest.importorskip("pettingzoo")
    env = bench.pettingzoo_env(extra_turn=False)
    env.reset(seed=1)

    def shown_to(agent):
        return np.flatnonzero(env.observe(agent)["observation"]).tolist()

    assert shown_to("player_1") == []
    for position in 5, 6, 7:
        env.step(position)
    assert shown_to("player_1") == [6, 7]
    assert shown_to("player_2") == [7]
    assert np.flatnonzero(env.observe("player_2")["action_mask"] == 0).tolist() == [7]
    assert not env.observe("player_1")["action_mask"].any()


def test_an_illegal_action_turns_another_card_and_one_off_the_table_is_an_error():
    env = bench.env(pairs=8)
    env.reset(seed=1)
    env.step(3)
    observation, reward, over, _, info = env.step(3)
    assert info["illegal"]
    assert np.count_nonzero(observation) == 1
    assert observation[3] == 0
    assert (reward, over) == (-1, False)
    for action in 16, -1, 1.5:
        with pytest.raises(ValueError, match="from 0 to 15"):
            env.step(action)


def test_a_seed_repeats_an_opponents_own_chance_and_leaves_the_learners_alone():
    def by_chance(view):
        return random.choice([view.table, view.unseen or view.table])

    env = bench.env(Strategy("lucky", by_chance, by_chance), pairs=5)
    random.seed(1)
    before = random.getstate()
    one, again, other = (
        [step[0].tolist() for step in play(env, s, remembering())] for s in (1, 1, 2)
    )
    assert one == again != other
    assert random.getstate() == before


def test_a_game_may_end_before_the_learners_turn_or_never():
    env = bench.env("memory", pairs=1, seat=2)
    assert [reward for _, reward, _ in play(env, 1, lambda *_: 0)] == [0, 0]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    stuck = play(bench.env(pairs=8), 1, lambda _, info: int(info["action_mask"].argmax()))
    assert len(stuck) == 1 + 2 * (1000 + 20 * 8**2)


def test_there_is_a_legal_action_even_if_the_others_have_ended_the_game():
    env = bench.env("memory", pairs=1, seat=2)
    _, info = env.reset(seed=2)
    assert (info["action_mask"].tolist(), info["matches"].tolist()) == ([1, 1], [1, 0])


def test_matches_as_rewards_remembered_cards_and_a_limit_on_steps():
    env = bench.env("random", pairs=4, reward="matches", observe="remembered")
    for seed in range(20):
        steps = play(env, seed, remembering())
        *_, (_, _, info) = steps
        assert sum(reward for _, reward, _ in steps) == info["matches"][info["seat"] - 1]
        for (before, *_), (after, _, info) in itertools.pairwise(steps[:-1]):
            is_kept = (before > 0) & (info["action_mask"] == 1)
            assert np.array_equal(after[is_kept], before[is_kept])
            assert np.count_nonzero(after * (1 - info["action_mask"])) <= 1  # one may be face up
        assert not steps[-1][0].any()
    assert len(play(bench.env("random", max_steps=5), 1, remembering())) == 1 + 5


def test_pettingzoo_has_those_keywords_too():
    pytest.importorskip("pettingzoo")
    env = bench.pettingzoo_env(pairs=2, reward="matches", observe="remembered", max_steps=40)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    with pytest.warns(UserWarning, match="no option 'pairs'"):
        env.reset(seed=1, options={"pairs": 3})
    earned = dict.fromkeys(env.possible_agents, 0)
    for agent in env.agent_iter():
        seen, reward, over, cut_short, info = env.last()
        earned[agent] += reward
        env.step(None if over or cut_short else env.action_space(agent).sample(seen["action_mask"]))
    assert list(earned.values()) == info["matches"].tolist()


def test_gymnasium_makes_it_by_its_id():
    env = gymnasium.make("bench.environments:Concentration-v0", pairs=2, render_mode="ansi_list")
    env.reset(seed=1)
    env.step(0)
    assert len(env.render()) == 2
    with pytest.raises(ValueError, match="no option 'pairs'"):
        env.reset(options={"pairs": 3})


@pytest.mark.parametrize("kind", ["notes", "chance", "policy"])
def test_a_copy_plays_on_from_the_middle_of_a_game(kind):
    env = bench.env("mine", pairs=6, load=write("mine.py", KINDS[kind].source))
    env.reset(seed=3)
    for action in 0, 1, 2:
        env.step(action)
    copies = pickle.loads(pickle.dumps(env)), copy.deepcopy(env)
    for action in np.random.default_rng(1).integers(12, size=60):
        expected = env.step(action)
        assert all(data_equivalence(other.step(action), expected) for other in copies)
        if expected[2]:
            expected = env.reset()
            assert all(data_equivalence(other.reset(), expected) for other in copies)


def test_a_table_too_large_for_the_kernel():
    *_, (_, _, info) = play(bench.env(pairs=128), 1, remembering())
    assert info["matches"].tolist() == [128]


def test_it_renders_as_text():
    env = bench.env(pairs=2, columns=2, render_mode="ansi")
    env.reset(seed=1)
    env.step(2)
    assert re.fullmatch("OO OO\nA[DHSC] OO\nPlayer 1: 0. Player 1 is to move.\n", env.render())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 2}, "need an opponent"),
        ({"opponent": "memory", "players": 1}, "alone has none"),
        ({"opponent": "memory", "seat": 3}, "`seat` must be"),
        ({"opponent": "optimal", "match": "rank"}, "is meant for the rules"),
        ({"reward": "wins"}, "reward must be 'score' or 'matches'"),
        ({"observe": "all"}, "observe must be 'shown' or 'remembered'"),
        ({"max_steps": 0}, "`max_steps` must be"),
        ({"render_mode": "rgb_array"}, "render_mode must be"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        bench.env(**options)


def test_without_the_extra_all_else_works_and_the_error_has_the_remedy():
    prelude = "import sys; sys.modules['gymnasium'] = None; from bench import *; env()"
    assert "pip install '.[rl]'" in finish(start(prelude=prelude)).err
