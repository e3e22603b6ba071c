"""One session serves any engine, and any number of tables."""

import pickle

import polars as pl
import pytest

import bench
from bench.engines.engine import ReferenceEngine
from bench.engines.job import Job
from bench.engines.kernel import KernelEngine
from bench.running.lineups import share_games
from bench.running.plan import from_the_start
from bench.running.session import Session
from groundwork.labels import RunsAs
from groundwork.notices import no_notices
from groundwork.rules import Rules
from reports.storage.files import Outputs
from strategies import Catalog
from tests.helpers import GREEDY, write

PAIRING = "greedy", "memory"
FAILS_WITH_FOUR = GREEDY.replace("view.pairs or", "1 // (len(view.seen_at) - 8) and view.pairs or")


def played(engine_class, tables, source=GREEDY):
    catalog = Catalog(write("mine.py", source))
    job = Job.of(catalog, catalog.specs(PAIRING), 1, tables)
    quotas = {}
    for rules in tables:
        quotas |= share_games(rules, [PAIRING], 30)
    with Session(job, engine_class, Outputs.checked("all.csv", ()), no_notices) as session:
        session.start(2, quotas)
        for _ in session.play(from_the_start(quotas)):
            pass
        session.rows.commit(without=session.runner.dropped)
    return session.runner


@pytest.mark.parametrize("engine_class", [KernelEngine, ReferenceEngine])
def test_several_tables_have_the_games_of_a_run_at_each(engine_class):
    tables = [Rules(3), Rules(5)]
    runner = played(engine_class, tables)
    rows = pl.read_csv("all.csv")
    for rules in tables:
        alone = bench.run(
            PAIRING, load="mine.py", pairs=rules.pairs, games=30, seed=1, out="one.csv"
        )
        assert runner.tallies_at(rules) == alone.tallies
        own = rows.filter(pairs=rules.pairs).sort("p1", "game")
        assert own.equals(pl.read_csv("one.csv").sort("p1", "game"))


def test_a_fault_at_one_table_drops_the_lineup_there_alone():
    runner = played(KernelEngine, [Rules(3), Rules(4)], FAILS_WITH_FOUR)
    assert {rules.pairs for rules, _ in runner.tallies} == {3}
    assert "--pairs 4" in runner.faults[0].command
    assert pl.read_csv("all.csv")["pairs"].to_list() == [3] * 30


class Careless(ReferenceEngine):
    """A new engine, which plays the games after those that it is asked for."""

    def leaves_to_the_reference(self, seating):
        return False

    def way_of(self, spec):
        return RunsAs.COMPILED

    def _play(self, matchup, games, recorded):
        return super()._play(matchup, range(games.start + 1, games.stop + 1), recorded)


def test_the_runner_checks_any_engine_but_the_reference():
    with pytest.raises(bench.EngineMismatchError, match="came out differently"):
        played(Careless, [Rules(5)])


def test_a_job_is_plain_data_that_playing_leaves_alone():
    catalog = Catalog()
    job = Job.of(catalog, catalog.specs(["memory"]), 1, Rules(3))
    before = pickle.dumps(job)
    with KernelEngine(job) as engine:
        engine.add(catalog.spec("memory:capacity=2"))
        engine.play(job.matchup(("memory", "memory:capacity=2")), range(4))
    assert pickle.dumps(job) == before
