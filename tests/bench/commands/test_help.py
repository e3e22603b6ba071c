import re

import pytest
import typer

from bench.cli import app
from tests.helpers import finish, start

COMMANDS = list(typer.main.get_command(app).commands)


def test_the_bare_program_fits_a_screen_and_names_every_command(cli):
    lines = cli().out.splitlines()
    assert len(lines) <= 22
    assert max(map(len, lines)) < 80
    listed = {line.split()[0] for line in lines if line.startswith("  ")}
    assert listed == set(COMMANDS) - {"help"}


@pytest.mark.parametrize("command", ["", "run", "play cards"])
def test_help_is_also_a_command(cli, command):
    ran = cli("help", *command.split())
    assert ran.status == 0
    assert ran.out.startswith(f"Usage: bench {command}")
    assert ran.out == cli(*command.split(), "--help").out


def test_help_for_a_misspelled_command_names_the_nearest(cli):
    ran = cli("help", "rnu")
    assert ran.status == 2
    assert "Did you mean 'run'?" in ran.err


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_no_python_types_or_doubled_brackets(cli, command):
    assert not re.search(r"<\w+|\[\[|\{\w", cli(command, "--help").out)


def test_arguments_are_named_as_declared(cli):
    text = cli("tournament", "--help").out
    assert text.startswith("Usage: bench tournament [OPTIONS] PATH [SPEC]...\n")
    assert "  PATH       The hand-ins" in text


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("bench to", ["tournament"]), ("bench run --se", ["--seed", "--self-play"])],
)
def test_a_shell_is_told_what_tab_completes(typed, offered):
    asking = {
        "_BENCH_COMPLETE": "complete_bash",
        "COMP_WORDS": typed,
        "COMP_CWORD": str(typed.count(" ")),
    }
    assert finish(start(env=asking)).out.split() == offered


@pytest.mark.parametrize("name", ["report.html", "report.json", "figure.PNG"])
def test_a_report_given_to_out_is_pointed_to_its_flag(cli, name):
    ran = cli("run", "--out", name)
    assert ran.status == 2
    assert f"use --report {name}" in ran.err
