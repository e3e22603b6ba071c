"""The functions of `bench`, as a notebook calls them."""

import pytest

import bench

SMALL = {"pairs": 4, "seed": 1}


def test_counts_may_be_written_as_on_the_command_line():
    assert bench.run("memory", games="1.5k", **SMALL).statistics["games"] == 1500
    assert bench.compare("memory", "memory:capacity=8", max_games="1e2", **SMALL).games == 100
    assert 1000 < bench.tune("memory:forget=0..1", "random", budget="2k", **SMALL).games <= 2000
    assert bench.simulate(games="3", **SMALL).games == 3


@pytest.mark.parametrize("count", ["many", "100.000", "0.5", "0k"])
def test_a_count_that_is_unclear_or_too_small_is_refused(count):
    with pytest.raises(bench.InputError, match="must be a whole number"):
        bench.run(games=count)
