"""The docs' examples run, and give the figures that the docs quote."""

import importlib.util
import re
import shlex
import shutil
from pathlib import Path

import pytest

import bench
from tests.helpers import CAREFUL, GREEDY, ROOT, write

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
_ALL_TEXT_IS_OUTPUT = "tutorial", "explain", "fit", "solving", "learners"


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


def save_files(page):
    """The blocks that start with a file's name."""
    named = (re.match(r"(?:#|//) (\w+\.(?:py|java))\n.*", code, re.S) for _, code in blocks(page))
    return [write(found[1], found[0]) for found in named if found]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "fewest"),
    [
        ("tutorial", 8),
        ("explain", 4),
        ("fit", 1),
        ("solving", 4),
        ("agents", 1),
        ("learners", 4),
        ("strategies", 6),
        ("recall", 2),
        ("players", 8),
        ("compiling", 1),
        ("python", 3),
        ("teaching", 1),
        ("handout", 3),
    ],
)
def test_the_examples_run(cli, monkeypatch, page, fewest):
    """A text block right after a command is a part of its output."""
    monkeypatch.syspath_prepend(Path.cwd())
    write("class/entry.py", GREEDY)
    save_files(f"{page}.md")
    namespace = {"__file__": "example.py"}
    ran = 0
    output = None
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    for language, code in blocks(f"{page}.md"):
        follows_a_command = f"```\n\n```text\n{code}" in text or page in _ALL_TEXT_IS_OUTPUT
        if "pettingzoo" in code and not importlib.util.find_spec("pettingzoo"):
            ran += 1  # it has no release for the newest Python
        elif language == "python":
            exec(code, namespace)
            ran += not code.startswith("# ")
        elif language == "sh":
            for line in code.splitlines():
                if "java" in line:
                    continue  # it has a test of its own
                status, output, errors = cli(*shlex.split(line, comments=True)[1:])
                assert status == 0, errors
                ran += 1
        elif language == "text" and follows_a_command:
            assert code in output
    assert ran >= fewest


@pytest.mark.parametrize(
    ("page", "spec", "score"),
    [
        ("recall.md", "recent:capacity=7", "65.3%"),
        ("recall.md", "tracker:capacity=10", "94.6%"),
    ],
)
def test_quoted_scores_against_a_capacity_of_seven(page, spec, score):
    summary = bench.run(spec, against="memory:capacity=7", load=save_files(page), seed=3)
    found = summary.standings.filter(strategy=spec)["score"].item()
    assert 100 * found == pytest.approx(float(score[:-1]), abs=0.6)
    assert set(summary.runs_as.values()) == {"compiled"}
    assert score in (ROOT / "docs" / page).read_text("utf-8")


def test_the_readme_shows_what_its_commands_give(cli):
    page = "../README.md"
    save_files(page)
    [command] = [code for _, code in blocks(page) if code.startswith("bench run careful")]
    [verdict] = [code for language, code in blocks(page) if language == "text"]
    assert verdict in cli(*command.split()[1:]).out
    picture = (ROOT / "docs" / "standings.svg").read_text("utf-8")
    for score in bench.run(games=100_000, seed=7).standings["score"]:
        assert f"{score:.2%}" in picture


def test_the_tutorials_last_change_beats_memory_by_more_but_is_easier_to_beat():
    bench.strategies(new="mine.py")
    [change] = [code for language, code in blocks("tutorial.md") if language == "python"]
    starter = Path("mine.py").read_text().replace("import Strategy", "import PASS, Strategy")
    write("mine.py", starter.replace("def second", f"{change}\ndef second"))
    tuned = "mine:capacity=7,caution=3"
    [pairing] = bench.exact([tuned, "memory:capacity=7"], load="mine.py").pairings.to_dicts()
    assert 1 - pairing["a_score"] == pytest.approx(0.70, abs=0.01)
    assert bench.best_reply(tuned, load="mine.py").score == pytest.approx(0.70, abs=0.01)


@pytest.mark.slow
def test_the_findings_at_a_capacity_of_seven():
    bench.solve(capacity=7, save="solved.py")
    reply = bench.best_reply("memory:capacity=7")
    memory = reply.opponent
    best = "solved:capacity=7"
    careful = "careful:capacity=7"
    load = "solved.py", write("mine.py", CAREFUL)
    values = bench.exact([best, careful, memory], load=load).values
    scores = [
        (values[one, memory].p1_score + 1 - values[memory, one].p1_score) / 2
        for one in (careful, best)
    ]
    cells = [f"{share:.1%}" for share in (*scores, reply.score, values[best, best].stalemate)]
    assert f"| 7 | {' | '.join(cells)} |" in (ROOT / "docs" / "findings.md").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
@pytest.mark.slow
def test_the_player_in_java_beats_a_short_memory(cli):
    save_files("agents.md")
    [line] = [code for language, code in blocks("agents.md") if language == "sh" and "java" in code]
    best = cli(*shlex.split(line)[1:], "--seed", 1, "--json").json["standings"][0]
    assert best["strategy"] == "player"
    assert best["score_low"] > 0.9


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
        assert anchor in [
            "",
            *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings),
        ]
