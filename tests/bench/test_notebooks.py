"""The functions of `bench`, as a notebook calls them."""

import inspect
import pickle
import re
import traceback

import pytest
import typer

import bench
from bench.cli import app
from groundwork.messages import Option, Quote, with_keywords
from tests.helpers import ROOT, write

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


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bench.run(games=0), "`games` must be a whole number"),
        (lambda: bench.compare("memory", "random", max_games=1), "`max_games` must be"),
        (lambda: bench.run(out="my rows.txt"), "out='my rows.txt': end the name"),
        (lambda: bench.run(out="r.html"), "use report='r.html'"),
        (lambda: bench.run("optimal", extra_turn=False), "change `match` and extra_turn=False."),
        (lambda: bench.replay("memory", "random", "random", seed=1), "write players=3."),
        (lambda: bench.run(pairs="2..5", match="rank"), "Try pairs='2..6..2'"),
        (lambda: bench.solve(goal="fun"), "`goal`"),
        (lambda: bench.run("memroy"), "memory"),
    ],
)
def test_an_error_names_keywords_and_has_a_short_traceback(call, message):
    with pytest.raises(ValueError, match=re.escape(message)) as caught:
        call()
    assert "".join(traceback.format_exception(caught.value)).count('File "') == 3


def test_the_command_line_still_names_flags(cli):
    assert "--games must be" in cli("run", "--games", 0).err


def test_every_flag_is_spelled_as_a_keyword_that_its_function_takes():
    for name, command in typer.main.get_command(app).commands.items():
        if name in ("help", "play", "deal"):
            continue
        keywords = inspect.signature(getattr(bench, name.replace("-", "_"))).parameters
        flags = {flag for option in command.params for flag in option.opts if "--" in flag}
        options = (Option(keyword, value) for keyword in keywords for value in (None, False))
        assert flags - {"--json"} <= {option.flag for option in options}, name


def test_every_option_that_a_message_names_is_a_keyword_of_some_function():
    functions = (getattr(bench, name) for name in bench.__all__ if name.islower())
    keywords = {name for function in functions for name in inspect.signature(function).parameters}
    sources = (path.read_text("utf-8") for path in ROOT.glob("[bgrs]*/**/*.py"))
    named = {name for source in sources for name in re.findall(r'Option\("(\w+)"', source)}
    assert len(named) > 20
    assert named <= keywords


def test_a_notice_names_keywords_too(monkeypatch):
    monkeypatch.setattr("reports.storage.row_writers.SPREADSHEET_ROWS", 3)
    notices = []
    bench.run("memory", games=4, out="rows.csv", notify=notices.append, **SMALL)
    assert notices[-1].endswith("with report='summary.csv'.")


def test_a_message_keeps_its_parts_in_another_process():
    error = bench.InputError(
        "Mend " + Quote("mine.py", 3, "x = 1") + ", or add " + Option("seed", 3)
    )
    copy = pickle.loads(pickle.dumps(error))
    assert str(copy) == "Mend mine.py, line 3: x = 1, or add --seed 3"
    assert with_keywords(str(copy)) == "Mend mine.py, line 3: x = 1, or add seed=3"


def test_a_function_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(bench.run)) is bench.run
    assert pickle.loads(pickle.dumps(bench.analyze)) is bench.analyze


RAISES = """\
def first(view):
    raise ValueError("use --seed 3") from KeyError("--games 5")

second = first
"""


@pytest.mark.parametrize(
    "call",
    [
        lambda **options: bench.run(["mine", "memory"], games=4, **options),
        lambda **options: bench.run(["mine", "memory"], games=4, engine="reference", **options),
        lambda **options: bench.compare("mine", "memory", **options),
        lambda **options: bench.exact("mine", **options),
        lambda **options: bench.best_reply("mine", **options),
        lambda **options: bench.replay("mine", seed=1, **options),
        lambda **options: bench.simulate("mine", **options),
    ],
)
def test_the_exception_of_a_strategy_keeps_its_text_and_is_the_cause(call):
    with pytest.raises(bench.FaultError, match="ValueError: use --seed 3") as caught:
        call(load=write("mine.py", RAISES), pairs=3)
    assert 'raise ValueError("use --seed 3") from KeyError("--games 5")' in str(caught.value)
    assert repr(caught.value.__cause__) == "ValueError('use --seed 3')"
    assert repr(caught.value.__cause__.__cause__) == "KeyError('--games 5')"


@pytest.mark.parametrize(
    ("source", "cause"), [('raise OSError("use --seed 3")', OSError), ("use --seed 3", SyntaxError)]
)
def test_so_does_that_of_a_file_that_does_not_load(source, cause):
    with pytest.raises(ValueError, match="use --seed 3") as caught:
        bench.run(load=write("mine.py", source))
    assert isinstance(caught.value.__cause__, cause)


def test_a_quoted_value_is_not_taken_for_a_flag():
    with pytest.raises(ValueError, match="Unknown strategy 'a --seed 3'"):
        bench.run("a --seed 3")
