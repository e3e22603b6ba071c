import csv
import re
from html.parser import HTMLParser
from pathlib import Path

import polars as pl
import pytest

import bench
from reports.stats.sweeps import find_sweeps
from strategies import Strategy
from tests.helpers import figures, rows_of


class Page(HTMLParser):
    def __init__(self, name):
        super().__init__()
        self.tags = []
        self.links = []
        self.text = ""
        self.feed(Path(name).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for key, value in attributes if key.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


def test_the_page_is_whole_and_needs_no_network():
    summary = bench.run(games=2000, seed=1, report="report.html")
    page = Page("report.html")
    order = ["is the strongest", "Standings", "Head to head", "Margins", "Player 1's advantage"]
    order += ["Matches, guesses and streaks", "concentration-bench 0.", summary.command]
    assert re.search(".*".join(map(re.escape, order)), page.text, re.S)
    assert page.tags.count("figure") == 4
    assert page.tags.count("svg") == 8  # each for a desk and for a phone
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert Path("report.html").stat().st_size < 1e6


@pytest.mark.usefixtures("without_charts")
def test_a_sweep_includes_the_default_that_its_label_leaves_out():
    def choose(view, level):
        return view.match or view.table

    tuned = Strategy("tuned", choose, choose, params={"level": 2})
    specs = ["memory:forget=0..0.1..0.05", "tuned:level=1..3"]
    options = {"games": 4, "pairs": 3, "engine": "reference", "load": tuned}
    summary = bench.run(specs, against="random", out="rows.parquet", **options)
    for result in summary, bench.analyze("rows.parquet", report="report.html"):
        found = {sweep.key: list(sweep.curves[""]) for sweep in find_sweeps(result)}
        assert found == {"forget": [0, 0.05, 0.1], "level": [1, 2, 3]}
    assert Page("report.html").tags.count("figure") == 5


def test_labels_from_files_stay_text(cli):
    formula = "=HYPERLINK(1)|$x_{$"
    markup = "<script>alert(1)</script>\x1b[2J[a](http://b)"
    labels = pl.col(pl.String).replace({"memory": formula, "random": markup})
    rows_of("memory", "random", games=10).with_columns(labels).write_parquet("odd.parquet")
    flags = ["--out", "rows.csv", "--report", "r.csv", "--report", "r.md", "--report", "r.html"]
    ran = cli("analyze", "odd.parquet", *flags)
    assert ran.status == 0
    assert "\x1b" not in ran.out
    assert r"\x1b[2J" in ran.out
    page = Page("r.html")
    assert "script" not in page.tags
    assert formula in page.text
    tables = [line for line in Path("r.md").read_text().splitlines() if not line.startswith("    ")]
    assert not re.search(r"<script|(?<!\\)[\[$]|1\)\||\x1b", "\n".join(tables))
    for name in "rows.csv", "r.csv":
        with open(name, newline="") as file:
            cells = {cell for row in csv.reader(file) for cell in row}
        assert formula not in cells
        assert f"'{formula}" in cells
    original = repr(figures(bench.analyze("odd.parquet")))
    assert repr(figures(bench.analyze("rows.csv"))) == original.replace(r"\x1b", r"\\x1b")


def test_two_swept_parameters_make_a_heat_map_and_defaults_are_spelled_out():
    summary = bench.run(
        "memory:capacity=2..4,forget=0..0.2..0.1", against="random", games=20, pairs=4
    )
    axes = summary.plot().axes[0]
    assert axes.get_ylabel() == "capacity"
    assert axes.get_xlabel() == "forget"
    assert axes.images[0].get_array().shape == (3, 3)
    assert re.search(
        "capacity=2,forget=0 .*capacity=2,forget=0.1 .*capacity=3,forget=0 ", str(summary), re.S
    )


def test_ranges_of_tables_and_self_play(cli):
    seatings = cli("exact", "memory", "--pairs", "2..3", "--json").json["seatings"]
    assert [seating["guesses"] for seating in seatings] == pytest.approx([8 / 3, 13 / 3])
    pairings = cli("run", "memory", "random", "--self-play", "--games", 9, "--json").json[
        "pairings"
    ]
    assert [(pairing["a"], pairing["b"]) for pairing in pairings] == [
        ("memory", "memory"),
        ("random", "random"),
    ]
    assert (
        cli("exact", "--pairs", "9..2").status == cli("exact", "--pairs", "2..999999").status == 2
    )


def test_noise_is_no_headline(cli):
    text = " ".join(cli("run", "memory", "--games", "10k", "--seed", 1).out.split())
    assert re.search(r"Neither player .* won most, [\d,]+ games to .* within chance\.", text)
    full = cli("run", "random", "unseen-first", "--games", "10k", "--seed", 2, "--full").out
    assert re.search(r"Won most: \S+ \(within chance\)", full)
    assert "within chance" not in cli("run", "memory", "--pairs", 3, "--seed", 1).out


@pytest.mark.parametrize("table", [{}, {"against": "random"}, {"players": 1}, {"players": 3}])
def test_a_swept_default_is_spelled_out_wherever_it_is_read(table):
    summary = bench.run("memory:forget=0..0.2..0.1", games=600, seed=1, report="r.md", **table)
    for text in str(summary), Path("r.md").read_text("utf-8"):
        results = re.sub("bench (run|replay) .*|settings of memory", "", text)
        assert re.search(r"memory:forget=0\s", results)
        assert not re.search(r"memory(?!:| \|)", results)
    assert summary.standings["strategy"][0] == "memory"


def test_two_spellings_of_one_setting_in_a_file_keep_their_games():
    rows = rows_of("memory:forget=0..0.2..0.1", games=10)
    respelled = pl.col(pl.String).replace({"memory:forget=0.1": "memory:forget=0"})
    rows.with_columns(respelled).write_parquet("odd.parquet")
    assert "30 games in 3 pairings" in str(bench.analyze("odd.parquet"))


@pytest.mark.parametrize("table", [{}, {"players": 1}, {"players": 3}, {"mirror": True}])
@pytest.mark.usefixtures("without_charts")
def test_no_heading_is_repeated(table):
    bench.run(games=12, pairs=3, seed=1, report=["r.html", "r.md"], **table)
    on_page = re.findall("<(?:h2|h3|summary)>(.*?)<", Path("r.html").read_text("utf-8"))
    in_markdown = re.findall("(?m)^## (.*)", Path("r.md").read_text("utf-8"))
    for headings in on_page, in_markdown:
        assert "Reproduce" in headings
        assert sorted(headings) == sorted(set(headings))


@pytest.mark.usefixtures("without_charts")
def test_the_standings_of_a_long_sweep_are_not_folded_away():
    bench.run("memory:capacity=1..17", against="random", games=2, pairs=3, report="r.html")
    text = Path("r.html").read_text("utf-8")
    assert text.index("<h3>Against random") < text.index("The strategies") < text.index("<details>")
