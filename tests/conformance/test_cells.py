"""Hold every cell of the table against games that the reference engine plays by itself."""

import contextlib
import math
import statistics

import polars as pl
import pytest
import typer

import bench
from bench.cli import app
from bench.engines.engine import ReferenceEngine
from bench.engines.job import MOVE_TIMEOUT, Job, catalog_with_agents
from bench.game.pairing import paired
from bench.table_games.board import Board
from bench.table_games.cards import play_cards
from groundwork import labels
from groundwork.rules import LABELS, VARIANTS, Matchup
from reports.columns import seat_keys
from strategies import Strategy, lowest, position
from strategies.strategy import RECALL_KEYS
from tests.conformance import table
from tests.helpers import GREEDY, rules_of, write

BY_KIND = table.cells(table.KINDS_BY_COMMANDS)
BY_RULE = table.cells(table.RULES_BY_COMMANDS)
SEED = 1
GAMES = 12
GAMES_FOR_A_MEAN = 400


class Case:
    """A kind of player, called `mine`, under some rules. Its opponent has the same recall."""

    def __init__(self, kind, rule, **engine):
        self.kind = table.KINDS[kind]
        self.table = {"pairs": 4, **table.RULES[rule]}
        self.rules = rules_of(**self.table)
        self.recall = f":{self.kind.recall}" if self.kind.recall else ""
        self.label = f"mine{self.recall}"
        self.opponent = f"memory{self.recall}"
        self.seating = (self.label, *[self.opponent] * (self.rules.players - 1))
        write("mine.py", self.kind.source)
        self.found = {"agent": self.kind.command} if self.kind.command else {"load": ["mine.py"]}
        self.options = {**self.table, **self.found, **engine, "seed": SEED}
        self.without_agent = {
            **self.table,
            **engine,
            "load": self.found.get("load", ()),
            "seed": SEED,
        }
        """For a command that has no --agent, and so does not know a program."""

    @contextlib.contextmanager
    def engine(self, specs, *further):
        load = [*self.found.get("load", ()), *further]
        catalog = catalog_with_agents(load, self.found.get("agent", ()))
        plain = {label: catalog.spec(label.removesuffix(labels.PAIRED)) for label in specs}
        seated = [spec if spec.label == label else paired(spec) for label, spec in plain.items()]
        job = Job.of(catalog, seated, SEED, self.rules, MOVE_TIMEOUT)
        with ReferenceEngine(job) as engine:
            yield engine

    def results(self, seating, games, *further):
        with self.engine(seating, *further) as engine:
            return [engine.result(Matchup(self.rules, seating), game) for game in range(games)]

    def scores(self, label, opponent, games, *further):
        """Those of one player in every seat in turn; alone, its guesses."""
        seats = range(self.rules.players)
        found = []
        for seat in seats:
            seating = tuple(label if other == seat else opponent for other in seats)
            for result in self.results(seating, games, *further):
                matches = result.values["matches"]
                share = (matches[seat] == max(matches)) / matches.count(max(matches))
                found.append(share if len(seats) > 1 else result.values["guesses"])
        return found

    def check_rows(self, path, *further):
        rows = pl.read_parquet(path)
        keys = seat_keys(self.rules.players)
        assert rows.filter(pl.any_horizontal(pl.col(keys) == self.label)).height
        with self.engine({label for key in keys for label in rows[key]}, *further) as engine:
            for row in rows.to_dicts():
                result = engine.result(
                    Matchup(self.rules, tuple(row[key] for key in keys)), row["game"]
                )
                assert result.cells().items() <= row.items()

    def check_transcript(self, path):
        bench.analyze(path, out="read.parquet")
        self.check_rows("read.parquet")


def assert_is_the_mean(expected, values, own_error=0.0):
    error = math.hypot(statistics.stdev(values) / math.sqrt(len(values)), own_error)
    assert abs(statistics.fmean(values) - expected) < 4 * error


def check_run(case):
    """It goes on from a checkpoint, which `verify` then plays again."""
    specs = list(case.seating)
    bench.run(specs, games=GAMES // 2, checkpoint="study", **case.options)
    summary = bench.run(specs, games=GAMES, checkpoint="study", out="rows.parquet", **case.options)
    assert summary.runs_as["mine"] == case.kind.runs_as
    assert (summary.engine == "gpu") == (
        "engine" in case.options and case.kind.runs_as == "compiled"
    )
    assert summary.overall.guesses.sum == pl.read_parquet("rows.parquet")["guesses"].sum()
    case.check_rows("rows.parquet")
    assert bench.verify("study", **case.found).games == GAMES


def check_compare(case):
    opponent = case.opponent if case.rules.players > 1 else None
    options = {"against": opponent, "max_games": GAMES, **case.options}
    found = bench.compare(case.label, "random", **options)
    games = found.games // case.rules.players
    both = f"{case.label}@paired", "random@paired"
    own, other = (statistics.fmean(case.scores(label, opponent, games)) for label in both)
    assert found.difference.value == pytest.approx(own - other)
    if case.rules.players != 2:
        return
    found = bench.compare(case.label, case.opponent, max_games=GAMES, **case.options)
    scores = case.scores(case.label, case.opponent, found.games // 2)
    assert 1 - found.to_dict()["a_score"] == pytest.approx(statistics.fmean(scores))


def check_explain(case):
    options = {"games": GAMES, "fixed_seats": True, "advice": False, **case.options}
    against = case.opponent if case.rules.players > 1 else None
    explained = bench.explain(case.label, against, out="guesses.parquet", **options)
    results = case.results(case.seating, GAMES)
    matches = statistics.fmean(result.values["matches"][0] for result in results)
    assert explained.habits["matches"][0] == pytest.approx(matches)
    assert pl.read_parquet("guesses.parquet").height == sum(
        result.values["guesses"] for result in results
    )


def check_exact(case):
    solved = bench.exact(sorted(set(case.seating)), **case.table, **case.found)
    exact = solved.values[case.seating]
    results = case.results(case.seating, GAMES_FOR_A_MEAN)
    assert_is_the_mean(exact.guesses, [result.values["guesses"] for result in results])
    if case.rules.players > 1:
        assert_is_the_mean(exact.p1_matches, [result.values["matches"][0] for result in results])


def check_best_reply(case):
    reply = bench.best_reply(case.label, budget=2000, save="reply.py", **case.without_agent)
    label = f"reply{case.recall}"
    if reply.learning:
        scores = case.scores(label, case.label, reply.learning.fresh_games // 2, "reply.py")
        assert reply.score == pytest.approx(statistics.fmean(scores))
    else:
        assert_is_the_mean(
            reply.score, case.scores(label, case.label, GAMES_FOR_A_MEAN, "reply.py")
        )


def check_tune(case):
    players = case.rules.players
    kept = [setting for setting in case.kind.recall.split(",") if "forget" not in setting]
    spec = "mine:" + ",".join(filter(None, [*kept, "forget=0..0.4..0.2"]))
    against = [case.opponent] * (players > 1)
    tuned = bench.tune(spec, against, budget=600, **case.without_agent)
    scores = case.scores(tuned.best, case.opponent, tuned.fresh_games // players)
    assert tuned.estimate.value == pytest.approx(statistics.fmean(scores))


def check_verify(case):
    verified = bench.verify(case.label, games=GAMES, **case.options)
    results = case.results((case.label,) * case.rules.players, GAMES)
    assert verified.guesses == sum(result.values["guesses"] for result in results)


def check_tournament(case):
    write("class/other.py", GREEDY)
    options = {"games": GAMES, "slow_games": GAMES, "recall": case.kind.recall, **case.options}
    if case.kind.command:
        bench.tournament("class", "mine", out="rows.parquet", **options)
    else:
        write("class/mine.py", case.kind.source)
        bench.tournament("class", out="rows.parquet", **options | {"load": ()})
    case.check_rows("rows.parquet", "other=class/other.py")


def check_simulate(case):
    bench.simulate(*case.seating, games=GAMES, **case.options)
    case.check_transcript("games.txt")


def check_replay(case):
    case.check_transcript(write("game.txt", bench.replay(*case.seating, game=5, **case.options)))


def check_analyze(case):
    outputs = ["rows.csv", "rows.parquet"]
    bench.run(list(case.seating), games=GAMES, fixed_seats=True, out=outputs, **case.options)
    results = case.results(case.seating, GAMES)
    overall = bench.analyze(outputs).overall
    assert overall.games == GAMES
    assert overall.matches == tuple(
        map(sum, zip(*(one.values["matches"] for one in results), strict=True))
    )
    assert overall.guesses.sum == sum(result.values["guesses"] for result in results)


def check_fit(case):
    """A spec plays alone. At a larger table, the fit reads its guesses."""
    games = 100 if case.kind.recall else GAMES
    bench.explain(case.label, case.label, games=games, advice=False, out="rows.csv", **case.options)
    seating = (case.label,) * case.rules.players
    [fit] = bench.fit("rows.csv").people
    assert fit.guesses == sum(result.values["guesses"] for result in case.results(seating, games))
    if case.kind.recall.startswith("capacity"):
        assert fit.capacity.low <= 3 <= (fit.capacity.high or 3)
    elif case.kind.recall:
        assert fit.forget.low <= 0.2 <= fit.forget.high
    elif "view" in case.kind.source:
        assert (fit.capacity.high, fit.forget.low) == (None, 0)
    alone = {**case.options, "players": 1, "games": GAMES}
    bench.explain(case.label, out="alone.csv", **alone)
    assert bench.fit(case.label, **alone).people == bench.fit("alone.csv").people


def a_persons_card(view):
    return lowest(view.match or view.pairs or view.unseen)


def check_cards(case):
    def choose(board, may_pass):
        return position(a_persons_card(board._table.view(0)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Board, "choose_or_pass", choose)
        patch.setattr(Board, "reveal", lambda board, guess: None)
        played = play_cards(case.label, **case.without_agent)
    person = Strategy("human", a_persons_card, a_persons_card)
    assert [played.result()] == case.results(("human", case.label), 1, person)


def every_cell(commands=None):
    """The whole table is slow, so the quick tests take two kinds under the standard rules."""
    for (kind, command), agrees in BY_KIND.items():
        for rule in table.RULES if commands is None or command in commands else ():
            is_quick = kind in ("compiled", "chance") and rule == "standard"
            marks = () if is_quick else pytest.mark.slow
            yield pytest.param(
                kind,
                command,
                rule,
                agrees and BY_RULE[rule, command],
                marks=marks,
                id=f"{kind}-{command}-{rule}",
            )


def check_cell(case, command, agrees):
    check = globals()[f"check_{command.replace('-', '_')}"]
    if agrees:
        check(case)
    else:
        refusal = "No exact answer|needs two players|is an agent|Unknown strategy 'mine'"
        with pytest.raises(ValueError, match=refusal):
            check(case)


@pytest.mark.parametrize(("kind", "command", "rule", "agrees"), list(every_cell()))
def test_a_cell(kind, command, rule, agrees):
    check_cell(Case(kind, rule), command, agrees)


@pytest.mark.parametrize(("kind", "command", "rule", "agrees"), list(every_cell(table.ON_THE_GPU)))
@pytest.mark.slow
def test_a_cell_on_the_gpu(gpu, kind, command, rule, agrees):
    check_cell(Case(kind, rule, engine="gpu"), command, agrees)


def commands_of(group):
    for name, command in group.commands.items():
        yield from commands_of(command) if hasattr(command, "commands") else [name]


def test_every_command_has_its_cells():
    commands = set(commands_of(typer.main.get_command(app))) - table.PLAY_NO_STRATEGY
    assert set(BY_KIND) == {(kind, command) for kind in table.KINDS for command in commands}
    assert set(BY_RULE) == {(rule, command) for rule in table.RULES for command in commands}


def test_every_kind_of_player_has_its_cells():
    assert {kind.runs_as for kind in table.KINDS.values()} == set(labels.RunsAs)
    settings = ",".join(kind.recall for kind in table.KINDS.values())
    assert all(f"{key}=" in settings for key in (*RECALL_KEYS, "slip"))


def test_every_rule_has_its_cells():
    varied = {name for rule in table.RULES.values() for name in rule}
    assert varied == {"players", "columns", *(variant.option.keyword for variant in VARIANTS)}
    assert {rules_of(4, **rule).label for rule in table.RULES.values()} == set(LABELS)
