"""Other rules and larger tables, on both engines and in every command."""

import io
from pathlib import Path

import polars as pl
import pytest

import bench
import groundwork.rules
from groundwork.rules import NO_EXTRA_TURN, Tool
from reports import BadFileError
from strategies import PASS, Strategy, count, each, neighbours, newest, oldest, position
from tests.helpers import DATA, figures, rows_of

RULES = {
    "standard": {},
    "rank": {"match": "rank"},
    "no-extra-turn": {"extra_turn": False},
    "rank+no-extra-turn": {"match": "rank", "extra_turn": False},
}
FLAGS = ("--match", "rank", "--no-extra-turn")


def stir(view, notes):
    """Any wrong field of the View, or wrong note, changes the choice."""
    mixed = notes[0] + view.guesses + view.my_score + 3 * view.by_rank + 5 * view.extra_turn
    ends = newest(view, view.table, 2), oldest(view, ~view.match), neighbours(view, view.last_guess)
    for cards in view.singles, view.pairs, view.match, view.my_last_guess, *ends:
        mixed = (33 * mixed + cards % 1009) % 1009
    notes[0] = mixed + view.seen_at[position(each(view.table)[-1])]
    return notes[0]


def first(view, notes):
    if stir(view, notes) % 23 == 0 and view.can_pass and not view.opponent_passed:
        return PASS
    return view.pairs or (view.unseen if notes[0] % 4 else -view.unseen & view.table or ~0) or ~0


def second(view, notes):
    return view.match or (view.unseen if stir(view, notes) % count(view.table) else ~0) or ~0


STIRRED = Strategy("stirred", first, second, notes=1)


@pytest.mark.parametrize(
    ("rules", "pairs"),
    [
        *((rules, 4) for rules in RULES),
        ("standard", 31),
        ("standard", 32),
        ("rank", 32),
        pytest.param("no-extra-turn", 33, marks=pytest.mark.slow),
        pytest.param("standard", 63, marks=pytest.mark.slow),
        pytest.param("rank+no-extra-turn", 62, marks=pytest.mark.slow),
        pytest.param("rank", 30, marks=pytest.mark.slow),
    ],
)
@pytest.mark.sampled(every=3)
def test_engines_agree_move_for_move(rules, pairs):
    capacity = max(3, pairs // 2)
    forget = 0.5 / pairs
    specs = [
        f"stirred:capacity={capacity},slip=0.2",
        f"memory:capacity={2 * capacity},forget={forget}",
        "memory",
    ]
    options = {"games": 30 if pairs < 9 else 1, "pairs": pairs, "seed": pairs, **RULES[rules]}
    assert bench.verify(specs, load=STIRRED, **options).to_dict()["rules"] == rules
    summary = bench.run("stirred", load=STIRRED, **options | {"games": 50})
    assert summary.games_in_python == 0


@pytest.mark.parametrize(
    ("specs", "options", "matches", "guesses"),
    [
        ("memory", RULES["rank"], (13.003, 0.006), (41.699, 0.002)),
        ("memory random-then-memory", RULES["rank"], (18.582, 0.005), (43.617, 0.003)),
        ("random", RULES["rank"], (13.031, 0.014), (353.41, 0.37)),
        ("memory random", RULES["no-extra-turn"], (23.700, 0.002), (58.110, 0.005)),
        ("memory:slip=0.2 memory", {}, (8.739, 0.010), (42.866, 0.003)),
        ("memory:capacity=3 memory:capacity=7", {"pairs": 36}, (7.662, 0.009), (136.56, 0.06)),
        ("memory", {"pairs": 36}, (18.00101393, 0), (57.58100992, 0)),
    ],
)
def test_values_known_from_a_separate_simulator(specs, options, matches, guesses):
    """Each is a mean and its standard error."""
    for engine, games in ("kernel", 100_000), ("reference", 25):
        rows = rows_of(*specs.split(), games=games, engine=engine, fixed_seats=True, **options)
        for column, (mean, error) in ("p1_matches", matches), ("guesses", guesses):
            assert (
                abs(rows[column].mean() - mean) < 4 * (error**2 + rows[column].var() / games) ** 0.5
            )


def test_exact_solves_no_extra_turn_and_says_why_not_the_rest(cli):
    solved = bench.exact(["memory", "random"], extra_turn=False, pairs=8).values["memory", "random"]
    rows = rows_of("memory", "random", extra_turn=False, pairs=8, games=100_000, fixed_seats=True)
    assert solved.p1_matches == pytest.approx(rows["p1_matches"].mean(), abs=0.02)
    assert solved.guesses == pytest.approx(rows["guesses"].mean(), abs=0.02)
    for specs, options, reason in [
        ("memory", RULES["rank"], "by rank"),
        ("memory:slip=0.1", {}, "slip"),
        (STIRRED, {}, "notes"),
        (
            Strategy("new", lambda v: newest(v, v.pairs) or v.unseen, lambda v: v.table),
            {},
            "depends on position",
        ),
    ]:
        with pytest.raises(bench.InputError, match=reason):
            bench.exact(specs, pairs=4, **options)


@pytest.mark.parametrize("rules", RULES)
def test_rules_travel_through_every_file(cli, rules):
    options = {"games": 3, "seed": 1, "pairs": 6, **RULES[rules]}
    specs = ["memory", "memory:capacity=3"]
    summary = bench.run(
        specs, fixed_seats=True, out=["r.csv", "r.parquet"], checkpoint="study", **options
    )
    bench.simulate(*specs, **options)
    for name in "r.csv", "r.parquet", "study", "games.txt":
        analysed = bench.analyze(name)
        assert figures(analysed) == figures(summary)
        assert analysed.to_dict()["rules"] == rules
    assert pl.read_csv("r.csv").columns[-1] == ("stalemate" if rules == "standard" else "rules")
    summary.full = True
    command = next(line for line in str(summary).splitlines() if "bench replay" in line)
    assert cli(*command.split()[1:]).out in Path("games.txt").read_text()
    assert bench.compare(*specs, max_games=10, **RULES[rules]).to_dict()["rules"] == rules


@pytest.mark.parametrize("name", ["games.txt", "rows.csv", "rows.parquet", "study"])
def test_format_2_still_opens(name):
    options = {"games": 3, "seed": 7, "pairs": 8, **RULES["rank+no-extra-turn"]}
    fresh = bench.run(["memory", "memory:capacity=4"], fixed_seats=True, **options)
    assert figures(bench.analyze(DATA / "format-2" / name)) == figures(fresh)


def test_rules_are_never_mixed(cli):
    files = [DATA / name / "rows.csv" for name in ("format-1", "format-2")]
    with pytest.raises(BadFileError, match="match='rank'"):
        bench.analyze(files)
    assert cli("analyze", *files, *FLAGS, "--json").json["statistics"]["games"] == 3
    assert cli("analyze", *files, "--match", "color", "--json").json["rules"] == "standard"
    bench.run("memory", games=2, checkpoint="study")
    for command, remedy in [
        ("run memory --checkpoint study --no-extra-turn", "Leave out --match and --no-extra-turn"),
        ("run --match rank --pairs 7", "Try --pairs 8"),
        ("compare optimal memory --no-extra-turn", "meant for the rules standard"),
        ("run --match suit", "colour or rank"),
        ("verify --pairs 64", "up to 63"),
        ("verify memory:capacity=1..1000", "the limit"),
    ]:
        ran = cli(*command.split())
        assert ran.status == 2, ran.err
        assert remedy in ran.err, ran.err


def test_a_person_can_play_by_other_rules(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("a1\na2\n"))
    assert (
        cli(
            "play", "cards", "--pairs", 2, *FLAGS, "--against", "memory", "--out", "game.txt"
        ).status
        == 0
    )
    assert bench.analyze("game.txt").statistics["ties"] == 1


@pytest.fixture
def only_the_reference_knows(monkeypatch):
    unknown = NO_EXTRA_TURN._replace(known_to=Tool(0))
    monkeypatch.setattr("groundwork.rules.NO_EXTRA_TURN", unknown)
    monkeypatch.setitem(groundwork.rules._COMBINATIONS, unknown.label, (unknown,))


@pytest.mark.parametrize("command", ["exact memory", "solve", "verify memory", "analyze games.txt"])
def test_a_variant_is_refused_by_whatever_does_not_know_it(cli, only_the_reference_knows, command):
    table = "--pairs", 3, "--no-extra-turn"
    assert cli("simulate", "--games", 1, *table).status == 0
    ran = cli(*command.split(), *table)
    assert ran.status == 2
    assert "the rule no-extra-turn" in ran.err


def test_the_reference_engine_plays_what_the_kernel_does_not_know(only_the_reference_knows):
    notices = []
    summary = bench.run("memory", games=3, pairs=3, extra_turn=False, notify=notices.append)
    assert summary.runs_as == {"memory": "python"}
    assert "does not know the rule no-extra-turn" in notices[0]


def test_a_misspelled_keyword_is_refused():
    with pytest.raises(TypeError, match="extra_turns"):
        bench.run(extra_turns=False)
    with pytest.raises(TypeError, match="mach"):
        bench.analyze(mach="rank")
