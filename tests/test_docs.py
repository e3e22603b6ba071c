"""The docs' examples run, and give the figures that the docs quote."""

import re
import shlex

import pytest

import bench
from tests.helpers import CAREFUL, GREEDY, ROOT, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


def save_files(page):
    """The Python blocks that start with a file's name."""
    named = (re.match(r"# (\w+\.py)\n.*", code, re.S) for _, code in blocks(page))
    return [write(found[1], found[0]) for found in named if found]


@pytest.mark.parametrize(
    ("page", "fewest"),
    [
        ("tutorial", 8),
        ("explain", 4),
        ("solving", 4),
        ("strategies", 6),
        ("recall", 2),
        ("players", 8),
        ("compiling", 1),
        ("python", 3),
        ("teaching", 1),
        ("handout", 3),
    ],
)
def test_the_examples_run(cli, page, fewest):
    """A text block right after a command is how its output starts."""
    write("class/entry.py", GREEDY)
    save_files(f"{page}.md")
    namespace = {}
    ran = 0
    output = None
    for language, code in blocks(f"{page}.md"):
        if language == "python":
            exec(code, namespace)
            ran += not code.startswith("# ")
        elif language == "sh":
            for line in code.splitlines():
                status, output, errors = cli(*shlex.split(line, comments=True)[1:])
                assert status == 0, errors
                ran += 1
        elif page in ("tutorial", "explain", "solving"):
            assert output.startswith(code)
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
        assert anchor in [
            "",
            *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings),
        ]
