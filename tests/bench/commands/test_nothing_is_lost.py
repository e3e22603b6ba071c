"""No output replaces an input, and a tournament's feedback is whole and current, or absent."""

from pathlib import Path

import pytest

import bench
from bench.running.runner import Runner
from tests.helpers import CAREFUL, GREEDY, agent_flag, write

READS = 'import helper\ndef weights():\n    return open("weights.json")\n' + GREEDY
QUICK = {"games": 4, "pairs": 3, "seed": 1}


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "run greedy --load mine.py --report weights.json",
        "compare greedy memory --load mine.py --report weights.json",
        "exact greedy --load mine.py --report weights.json",
        "best-reply greedy --load mine.py --save helper.py",
        "best-reply own --load own=mine.py --save mine.py",
        "best-reply ada --load class --save class/bob/entry.py",
        "simulate greedy --load mine.py --out helper.py",
        "run bot --out model.csv --agent",
        "analyze study --report study/manifest.json",
        "tournament class --report class/ada.md",
        "tournament class --out class/bob/table.csv",
        "tournament class memory --load mine.py --report weights.json",
        "tournament class --feedback class",
        "tournament class --feedback class/bob",
        "tournament class --feedback notes",
    ],
)
def test_no_output_replaces_an_input(cli, command):
    write("mine.py", READS)
    for path in "class/ada.py", "class/bob/entry.py":
        write(path, GREEDY)
    for path in [
        "helper.py",
        "weights.json",
        "model.csv",
        "class/ada.md",
        "class/bob/table.csv",
        "notes/Ada.md",
    ]:
        write(path, "")
    bench.run("memory", checkpoint="study", **QUICK)
    before = contents()
    agent = [agent_flag("bot", "bot.py", "model.csv")] if command.endswith("--agent") else []
    ran = cli(*command.split(), *agent)
    assert ran.status == 2
    assert "would be lost" in ran.err or "folder of its own" in ran.err
    assert contents() == before


@pytest.mark.linux
@pytest.mark.slow
def test_a_late_file_takes_neither_the_name_nor_the_page_of_another():
    write("class/Ada.py", GREEDY)
    write("class/b\x1b[2J.py", GREEDY)
    bench.tournament("class", feedback="pages", **QUICK)
    first_page = Path("pages/Ada.md").read_text("utf-8")
    write("pages/README.md", "The teacher's own.")
    write("class/ada.py", CAREFUL)
    result = bench.tournament("class", feedback="pages", **QUICK)
    assert "ada" not in result.labels
    pages = {path.name: path.read_text("utf-8") for path in Path("pages").glob("*.md")}
    assert sorted(name[:4] for name in pages) == ["Ada-", "READ", "ada-", "b_[2"]
    assert all(f"on {name[:3]}\n" in page for name, page in pages.items() if "da-" in name)
    assert Path("pages/outdated/Ada.md").read_text("utf-8") == first_page
    assert not list(Path("pages").glob("Ada-game*"))


def test_an_interrupted_tournament_ranks_only_those_with_games(monkeypatch):
    for name in "ada", "bob", "cy":
        write(f"class/{name}.py", GREEDY)
    accept = Runner._accept

    def accept_one(runner, played, keep):
        accepted = None if runner.tallies else accept(runner, played, keep)
        runner._stop.set()
        return accepted

    monkeypatch.setattr(Runner, "_accept", accept_one)
    with pytest.raises(bench.Interrupted, match="No feedback was written to pages") as caught:
        bench.tournament("class", feedback="pages", **QUICK)
    entrants = caught.value.result.to_dict()["entrants"]
    assert [entrant["status"] for entrant in entrants] == ["ranked", "ranked", "unplayed"]
    assert "1 with no games yet" in " ".join(str(caught.value.result).split())
