"""Every result's figure shows its own numbers, in every format."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pypdf
import pytest
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.image import imread

import bench
from reports.render.charts.colours import AHEAD, BEHIND
from reports.render.document import Chart
from reports.render.media.drawing import drawn
from reports.render.summary import paper
from reports.render.summary.findings import pieces_of
from reports.stats.sweeps import find_grids

SMALL = {"pairs": 4, "seed": 1}
RESULTS = {
    "run": lambda: bench.run(games=50, **SMALL),
    "compare": lambda: bench.compare("memory", "random", **SMALL),
    "exact": lambda: bench.exact("memory", pairs=4),
    "exact range": lambda: bench.exact("memory", pairs="2..5"),
    "self-play": lambda: bench.run("memory:capacity=1..4", self_play=True, games=50, **SMALL),
    "best reply": lambda: bench.best_reply("memory", pairs=4),
    "solve": lambda: bench.solve(pairs=4),
    "tune": lambda: bench.tune("memory:forget=0..1", "random", budget=2000, **SMALL),
}
AXIS_TITLES = {
    "run": "Score against all the others",
    "compare": "Score, with its 95% interval",
    "exact": "Player 1's score",
    "exact range": "Pairs on the table",
    "self-play": "Cards remembered (capacity)",
    "best reply": "Singles remembered",
    "solve": "Singles remembered",
    "tune": "forget",
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", RESULTS)
def test_every_format_holds_the_result(kind):
    result = RESULTS[kind]()
    suffixes = "svg", "pdf", "png", "html", "md", "json", "parquet", "csv"
    result.write([f"r.{suffix}" for suffix in suffixes])

    assert AXIS_TITLES[kind] in ElementTree.parse("r.svg").getroot().itertext()
    [page] = pypdf.PdfReader("r.pdf").pages
    assert AXIS_TITLES[kind] in page.extract_text()
    pixels = imread("r.png")[..., :3]
    is_coloured = np.ptp(pixels, axis=2) > 0.3  # the data is; axes and text are grey
    assert is_coloured.sum() > 200

    assert "<table" in result._repr_html_()
    assert "<svg" in Path("r.html").read_text("utf-8")
    assert "| ---" in Path("r.md").read_text("utf-8")
    assert json.loads(Path("r.json").read_text("utf-8")) == result.to_dict()
    assert pl.read_parquet("r.parquet").equals(result.to_frame())
    assert pl.read_csv("r.csv").shape == result.to_frame().shape


def dots_and_intervals(result):
    """By name: the dot, and the two ends of its bar."""
    axes = result.plot().axes[0]
    dots, _, [bars] = axes.containers[0]
    names = [label.get_text() for label in axes.get_yticklabels()]
    ends = [bar[:, 0] for bar in bars.get_segments()]
    return {name: [dot, *bar] for name, dot, bar in zip(names, dots.get_xdata(), ends, strict=True)}


def curves_of(result):
    """The points of the last line in each panel."""
    return [axes.lines[-1].get_xydata().tolist() for axes in result.plot().axes]


def test_a_run_draws_its_standings():
    summary = RESULTS["run"]()
    drawn = dots_and_intervals(summary)
    assert list(drawn) == summary.standings["strategy"].to_list()
    for strategy, _, *score in summary.standings.rows():
        assert drawn[strategy] == pytest.approx(score)


def test_a_comparison_draws_both_scores():
    comparison = RESULTS["compare"]()
    drawn = dots_and_intervals(comparison)
    assert drawn["memory"] == pytest.approx(list(comparison.score))
    assert drawn["random"] == pytest.approx(list(comparison.score.complement()))


def test_an_exact_score_has_no_interval():
    solved = RESULTS["exact"]()
    score = solved.values["memory", "memory"].p1_score
    assert dots_and_intervals(solved) == {"memory v memory": pytest.approx([score] * 3)}


def test_a_range_of_tables_draws_score_and_guesses_by_pairs():
    solved = RESULTS["exact range"]()
    scores, guesses = curves_of(solved)
    score = pl.col("p1_win") + pl.col("tie") / 2
    np.testing.assert_allclose(scores, solved.seatings.select("pairs", score).rows())
    np.testing.assert_allclose(guesses, solved.seatings.select("pairs", "guesses").rows())


def test_self_play_draws_score_and_guesses_by_the_swept_setting():
    summary = RESULTS["self-play"]()
    scores, guesses = curves_of(summary)
    pairings = summary.pairings
    np.testing.assert_allclose(scores, pairings.select("a_param_capacity", "p1_score").rows())
    np.testing.assert_allclose(guesses, pairings.select("a_param_capacity", "mean_guesses").rows())


def test_a_best_reply_draws_where_it_passes_by_the_score():
    figure = bench.best_reply("optimal", pairs=8).plot()
    black = [(axes.images[0].get_array()[..., :3].max(axis=2) < 0.2).any() for axes in figure.axes]
    assert [axes.get_title("left") for axes in figure.axes][2] == "Two or more ahead"
    assert black[2]
    assert not black[0]


def test_a_search_draws_the_score_by_each_parameter_and_marks_the_best():
    tuning = bench.tune("memory:capacity=2..8,forget=0..1", "random", budget=4000, **SMALL)
    panels = tuning.plot().axes
    assert [axes.get_xlabel() for axes in panels] == ["capacity", "forget"]
    for axes in panels:
        key = axes.get_xlabel()
        dots, star, *_ = axes.lines
        tried = [[candidate.params[key], candidate.score] for candidate in tuning.candidates]
        assert dots.get_xydata().tolist() == tried
        assert star.get_xydata().tolist() == [[tuning.params[key], tuning.score]]


def test_the_head_to_head_is_in_order_of_rank_with_numbers_and_gaps():
    summary = bench.run("memory:capacity=2..13", games=200, pairs=13, seed=1)
    axes = drawn(paper.matrix_chart(pieces_of(summary))).axes[0]
    ranked = [f"{rank}. {label}" for rank, label in enumerate(summary.standings["strategy"], 1)]
    assert [label.get_text() for label in axes.get_yticklabels()] == ranked
    assert len(axes.texts) == 12 * 11
    cells = axes.images[0].to_rgba(axes.images[0].get_array())
    assert to_hex(cells[0, -1]) == AHEAD.lower()
    assert to_hex(cells[-1, 0]) == BEHIND.lower()
    assert not cells.diagonal()[3].any()  # no colour, so the hatching shows
    assert axes.patch.get_hatch()


def test_dots_have_the_colours_of_the_heat_map():
    axes = RESULTS["compare"]().plot().axes[0]
    colours = [to_hex(colour).upper() for colour in axes.collections[-1].get_facecolors()]
    assert colours == [AHEAD, BEHIND]


def test_a_caption_names_only_the_colours_that_are_there():
    weaker = "memory:capacity=2..3,forget=0.1..0.2..0.1"
    bench.run(weaker, against="memory", games=9, seed=1).write("r.svg")
    text = Path("r.svg").read_text("utf-8")
    assert "All are below 50%" in text
    assert "Blue" not in text


@pytest.mark.parametrize("kind", ["run", "compare", "self-play", "tune"])
def test_an_exported_figure_has_its_title_games_and_seed(kind):
    result = RESULTS[kind]()
    result.write("r.svg")
    text = " ".join(" ".join(ElementTree.parse("r.svg").getroot().itertext()).split())
    games = result.overall.games if hasattr(result, "overall") else result.games
    assert TITLES[kind] in text
    assert f"{games:,} games" in text
    assert "4 pairs of cards, standard rules, seed 1." in text


@pytest.mark.parametrize("kind", RESULTS)
def test_a_chart_is_drawn_into_given_axes_and_stays_in_their_place(kind):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    edge = left.get_position().x1
    assert RESULTS[kind]().plot(ax=right) is figure
    assert right.has_data()
    assert not left.has_data()
    assert all(axes.get_position().x0 > edge for axes in figure.axes[1:])
    assert figure.get_size_inches().tolist() == Figure().get_size_inches().tolist()


def test_curves_drawn_into_the_same_axes_differ_in_colour():
    axes = Figure().subplots()
    for name in "memory", "random-then-memory":
        bench.run(f"{name}:capacity=2..4", players=1, games=9, **SMALL).plot(ax=axes)
    first, second = axes.lines
    assert first.get_color() != second.get_color()


def test_an_array_of_axes_is_refused():
    with pytest.raises(TypeError, match=r"such as axes\[0\]"):
        RESULTS["exact"]().plot(ax=Figure().subplots(2))


TITLES = {
    "run": "Who wins: memory, random, random-then-memory and unseen-first",
    "compare": "Which is better: memory or random?",
    "exact": "Exact results: memory against itself",
    "self-play": "Self-play: 4 settings of memory",
    "best reply": "The best reply to memory",
    "solve": "Best play for the win, with perfect recall",
    "tune": "Tuning memory against random",
}


@pytest.mark.parametrize(("kind", "title"), TITLES.items())
@pytest.mark.usefixtures("without_charts")
def test_each_page_has_its_own_title(kind, title):
    RESULTS[kind]().write(["r.html", "r.md"])
    assert f"<title>{title}</title>" in Path("r.html").read_text("utf-8")
    assert Path("r.md").read_text("utf-8").startswith(f"# {title}\n")


@pytest.mark.parametrize("kind", sorted(RESULTS.keys() - {"solve"} | {"analyze", "explain"}))
def test_a_page_says_what_each_strategy_does(kind):
    makers = RESULTS | {
        "analyze": lambda: bench.run("memory", games=4, out="r.csv") and bench.analyze("r.csv"),
        "explain": lambda: bench.explain("random", games=50, advice=False, **SMALL),
    }
    makers[kind]().write("r.md")
    text = Path("r.md").read_text("utf-8")
    assert "| memory | Takes remembered pairs" in text
    assert ("| capacity=K | It remembers only" in text) == (kind == "self-play")


@pytest.mark.parametrize(("opponent", "widest"), [("zwick-paterson", 0.3), ("unseen-first", 0.5)])
def test_equals_have_much_the_same_colour_in_a_heat_map(opponent, widest):
    equals = "zwick-paterson:capacity=60..65,forget=0..0.000005..0.000001"
    summary = bench.run(equals, against=opponent, games=100, pairs=4, seed=1)
    [grid] = find_grids(summary)
    [image] = drawn(paper._grid_chart(pieces_of(summary), grid)).axes[0].images
    colours = image.to_rgba(image.get_array().compressed())
    assert np.ptp(colours, axis=0).max() < widest


@pytest.mark.parametrize("players", [1, 2, 3])
def test_any_number_of_players_gets_both_heat_maps(players):
    specs = "memory:capacity=1..5..4,forget=0..0.4..0.4"
    summary = bench.run(specs, players=players, pairs=8, games=600, seed=1)
    captions = [block.caption for block in paper.on_paper(summary) if isinstance(block, Chart)]
    assert sum("against each of the others" in caption for caption in captions) == 1
    [image] = drawn(paper.matrix_chart(pieces_of(summary))).axes[0].images
    red, _, blue, _ = image.to_rgba(image.get_array())[0, -1]
    assert blue > red  # the best is ahead of the worst

    [grid] = find_grids(summary)
    [image] = drawn(paper._grid_chart(pieces_of(summary), grid)).axes[0].images
    reds = image.to_rgba(image.get_array())[..., 0]
    assert reds[1, 0] == reds.min()  # the deepest blue: the larger capacity, and no forgetting


def test_two_strategies_have_one_bar_and_the_winner_is_blue_in_every_chart():
    summary = bench.run(["optimal", "memory"], games=400, pairs=8, seed=1)
    [pairing] = summary.to_dict()["pairings"]
    won, tied, lost = summary.plot().axes[0].patches
    shares = [pairing[f"{key}_rate"] for key in ("b_win", "tie", "a_win")]
    assert [bar.get_width() for bar in (won, tied, lost)] == pytest.approx(shares)
    assert to_hex(won.get_facecolor()) == AHEAD.lower()
    margins = drawn(pieces_of(summary).spread_chart()).axes[0].patches
    blue = [bar.get_height() for bar in margins if to_hex(bar.get_facecolor()) == AHEAD.lower()]
    assert sum(blue) == pytest.approx(shares[0])


def test_the_curves_of_a_sweep_get_lighter_in_order():
    summary = bench.run("memory:capacity=1..8,forget=0..0.1..0.1", players=1, games=4, **SMALL)
    *_, by_forget = paper._sweeps(pieces_of(summary))
    greens = [to_rgb(line.get_color())[1] for line in drawn(by_forget).axes[0].lines]
    assert len(set(greens)) == 8
    assert greens == sorted(greens)


def test_a_pages_headline_is_short_and_its_totals_stand_once():
    bench.run(["memory", "random"], games=100, report="r.html", **SMALL)
    page = Path("r.html").read_text("utf-8")
    assert '"answer">memory beats random.</p><p class="more">It scores' in page
    assert page.count("Most guesses in a game") == 1
