import csv
import shlex
from pathlib import Path

import pytest

import bench
from tests.helpers import CAREFUL, GREEDY, answer_in, write
from tests.people import Person, flips_of, save

ANN = Person("=Ann <b>", capacity=4)
BEN = Person("Ben", forget=0.2)


@pytest.fixture
def flips():
    return save(flips_of([[ANN], [BEN]], games=5, pairs=10))


def test_json_has_each_player_and_the_command_that_makes_it_again(cli, flips):
    found = cli("fit", flips, "memory:capacity=3", "--games", 5, "--pairs", 10, "--json").json
    ann, ben, spec = found["people"]
    keys = "player games guesses model capacity capacity_low capacity_high forget forget_low"
    assert list(ann) == [*keys.split(), "forget_high", "lapses", "spec", "recall"]
    assert (ann["player"], ann["games"], ann["spec"]) == (ANN.name, 5, "memory:capacity=4")
    assert (ben["model"], spec["capacity"]) == ("forget", 3)
    assert 2 * (ann["guesses"] + ben["guesses"]) == Path(flips).read_text().count("\n") - 1
    assert [point["lag"] for point in ben["recall"]] == list(range(1, 21))
    assert all(one["chance_low"] <= one["chance"] <= one["chance_high"] for one in ben["recall"])
    assert cli(*shlex.split(found["invocation"])[1:], "--threads", 1).json == found


def test_reports(cli, flips):
    ran = cli("fit", flips, "--report", "x.csv", "--report", "x.html")
    assert "1 with a capacity (4 cards) and 1 with a chance to forget" in answer_in(ran.out)
    with open("x.csv") as file:
        assert [row["player"] for row in csv.DictReader(file)] == [f"'{ANN.name}", "Ben"]
    page = Path("x.html").read_text("utf-8")
    assert "=Ann &lt;b&gt;" in page
    assert "<b>" not in page
    assert page.count("<figure>") == 2


def test_the_figure_has_the_curve_and_the_model_over_it(flips):
    result = bench.fit(flips)
    dots, model = result.plot().axes[1].lines
    ben = result.people[1]
    assert list(dots.get_ydata()) == [chance.value for chance in ben.recall.values()]
    assert model.get_ydata()[2] == pytest.approx((1 - ben.forget.value) ** 3)


def test_a_game_counts_once_from_any_number_of_files(cli):
    options = {"games": 6, "pairs": 10, "seed": 1, "players": 1}
    bench.explain("memory:capacity=4", out="rows.csv", **options)
    bench.simulate("memory:capacity=4", **options)
    [alone] = bench.fit("rows.csv").people
    assert bench.fit("games.txt", "rows.csv").people == [alone]
    assert bench.fit("memory:capacity=4", **options).people == [alone]
    [of_the_transcript] = bench.fit(Path("games.txt")).people
    assert (of_the_transcript.guesses, of_the_transcript.capacity.value) == (alone.guesses, 4)
    assert "Left out 6 duplicates" in cli("fit", "rows.csv", "rows.csv").err


def test_two_versions_of_a_strategy_are_not_one_player(cli):
    for version, source in enumerate([GREEDY, CAREFUL.replace("careful", "greedy")]):
        file = write(f"{version}/mine.py", source)
        options = {"games": 2, "pairs": 4, "players": 1, "seed": version, "load": file}
        bench.explain("greedy", out=f"{version}.parquet", **options)
    assert "with different code" in cli("fit", "0.parquet", "1.parquet").err
    assert "is a player in the files too" in cli("fit", "0.parquet", "greedy", "--load", file).err
    assert cli("fit", "0.parquet", "1.parquet", "--pool", "--json").json["people"][0]["games"] == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("flip.csv", "flip.csv does not exist"),
        ("memroy", "Did you mean 'memory'?"),
        ("flips.csv --map who=participant", "--map gives a file's own name for one of player"),
        ("flips.csv --map player=participant", "no column called 'participant'"),
        ("flips.csv --report flips.csv", "is an input too"),
        ("flips.csv --report nowhere/x.html", "does not exist"),
        ("notes.txt", "is no transcript, and has no header"),
        ("empty.csv", "There are no guesses in empty.csv"),
        ("memory --games 1m", "A fit takes up to 2,000,000 guesses"),
    ],
)
def test_bad_input(cli, flips, arguments, message):
    write("notes.txt", "Some notes\n")
    save([], "empty.csv")
    ran = cli("fit", *arguments.split())
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
