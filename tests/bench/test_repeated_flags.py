"""A flag that is given twice adds up, or is refused."""

from pathlib import Path

import pytest
import typer

from bench.cli import app
from tests.helpers import CAREFUL, GREEDY, write


def flags_with_one_value(command, words=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags_with_one_value(inner, (*words, name))
    for flag in command.params:
        if flag.opts[0].startswith("--") and not (flag.multiple or flag.is_flag) and words:
            yield *words, flag.opts[0]


def test_no_flag_drops_its_first_value(cli):
    found = list(flags_with_one_value(typer.main.get_command(app)))
    assert ("explain", "--against") in found
    for *words, flag in found:
        ran = cli(*words, flag, 2, f"{flag}=3")
        assert ran.status == 2
        assert f"{flag} is given more than once" in ran.err


def test_recall_adds_up(cli):
    write("class/ada.py", GREEDY)
    write("class/bob.py", CAREFUL)
    flags = "--recall", "capacity=3", "--recall", "slip=0.1", "--pairs", 4, "--json"
    ranked = cli("tournament", "class", "--games", 20, *flags).json
    assert {row["p1"] for row in ranked["seatings"]} == {
        "ada:capacity=3,slip=0.1",
        "bob:capacity=3,slip=0.1",
    }
    reply = cli("best-reply", "memory", "--budget", "20k", *flags).json
    assert reply["recall"] == "capacity=3,slip=0.1"


def test_one_setting_of_recall_cannot_have_two_values(cli):
    ran = cli("best-reply", "memory", "--recall", "capacity=3", "--recall", "capacity=4")
    assert ran.status == 2
    assert "capacity is set twice" in ran.err


@pytest.mark.parametrize("command", [["solve"], ["best-reply", "memory"]])
def test_every_file_to_save_is_written(cli, command):
    assert cli(*command, "--pairs", 4, "--save", "a.py", "--save", "b.py").status == 0
    assert Path("a.py").read_text() == Path("b.py").read_text()


def test_every_transcript_is_written(cli):
    ran = cli("simulate", "--pairs", 3, "--games", 2, "--out", "a.txt", "--out", "b.txt")
    assert "to a.txt and b.txt" in ran.err
    assert Path("a.txt").read_text("utf-8") == Path("b.txt").read_text("utf-8") != ""
