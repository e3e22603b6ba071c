import os
import shutil
from pathlib import Path

import pytest

import bench
from bench.game.reference import Game
from strategies import Catalog
from tests.helpers import GREEDY, rows_of, rules_of, write
from tests.people import crowd, flips_of, save

pytestmark = pytest.mark.browser

# Labels within a chart that leave it, or that cover one another.
CLASHES = """() => [...document.querySelectorAll("svg")].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")]
        .map(t => [t.textContent, t.getBoundingClientRect()]);
    const shared = (a, b) => Math.min(
        Math.min(a.right, b.right) - Math.max(a.left, b.left),
        Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
    return texts.flatMap(([name, box], i) => [
        ...(box.left < frame.left - 2 || box.right > frame.right + 2
            || box.top < frame.top - 2 || box.bottom > frame.bottom + 2 ? [name] : []),
        ...texts.slice(0, i).filter(([, other]) => shared(box, other) > 3)
            .map(([covered]) => [name, covered])]);
})"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    path = os.environ.get("CHROMIUM") or next(filter(None, found), None)
    assert path, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def run(*specs, **options):
    return lambda: bench.run(specs or None, games=500, seed=1, **options)


def tournament():
    for name in "a-student-with-a-long-name", "<b>short":
        write(f"class/{name}.py", GREEDY)
    write("class/broken.py", "def first(view)")
    return bench.tournament("class", ["random", "optimal"], games=500, seed=1)


PAGES = {
    "alone": run("memory:capacity=2..9,forget=0..0.1..0.1", players=1),
    "seats": run("memory", players=6, pairs=12),
    "lineups": run(players=3),
    "copies": run("memory:capacity=2..9", against="memory:capacity=5", players=4),
    "two": run("memory", "optimal", exact=True),
    "default": run(),
    "many": run("memory:capacity=1..30"),
    "sweep": run("memory:capacity=1..20", against="memory:capacity=7"),
    "grid": run("random-then-memory:capacity=10..17,forget=0..0.1..0.025", against="memory"),
    "small grid": run(
        "random-then-memory:capacity=10..14..2,forget=0..0.1..0.05", against="memory"
    ),
    "self-play": run("memory:capacity=1..12", self_play=True),
    "compare": lambda: bench.compare("optimal", "memory", seed=1),
    "paired": lambda: bench.compare("optimal", "memory", against=["random", "memory"], seed=1),
    "sizes": run("memory", "optimal", pairs="2..12"),
    "exact": lambda: bench.exact(["memory", "random-then-memory"], pairs=8),
    "tables": lambda: bench.exact(["memory", "optimal"], pairs="2..12"),
    "best-reply": lambda: bench.best_reply("memory", pairs=8),
    "learned": lambda: bench.best_reply("memory:forget=0.02", pairs=8, budget=50_000, seed=1),
    "solve": lambda: bench.solve(capacity=7, at="left=8,singles=5"),
    "tune": lambda: bench.tune("optimal:capacity=2..20,forget=0..0.2", "memory", budget=200_000),
    "tournament": tournament,
    "explain": lambda: bench.explain("optimal", "random-then-memory", games=2000, seed=1),
    "fit": lambda: bench.fit(save(flips_of([[person] for person in crowd(14)], games=2))),
    "explain alone": lambda: bench.explain("memory:capacity=7", players=1, games=500, seed=1),
}
CHARTS = dict.fromkeys(PAGES, 1) | {"two": 3, "default": 4, "many": 5, "sweep": 4}
CHARTS |= {"grid": 5, "small grid": 5, "self-play": 3, "fit": 3, "tournament": 2}
CHARTS |= {"alone": 5, "seats": 2, "lineups": 4, "copies": 4, "explain": 3, "explain alone": 3}
# In pixels, as it is shown.
SMALLEST_LABEL = """() => Math.min(...[...document.querySelectorAll("svg text")]
    .filter(text => text.getBoundingClientRect().width)
    .map(text => {
        const {a, b} = text.getScreenCTM();
        return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
    }))"""
# Tables that must be scrolled sideways.
CUT_OFF = """() => [...document.querySelectorAll("table")]
    .filter(table => table.scrollWidth > table.parentElement.clientWidth + 1)
    .map(table => table.rows[0].textContent)"""


@pytest.mark.parametrize("kind", PAGES)
def test_every_page_renders_offline_without_overlaps(browser, kind):
    """Each leaves its screenshots in the test's folder."""
    PAGES[kind]().write("report.html")
    page = browser.new_page(offline=True)
    requests = []
    complaints = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(address := Path("report.html").resolve().as_uri())
    for width in 390, 1100:
        page.set_viewport_size({"width": width, "height": 800})
        page.screenshot(path=f"{kind}-{width}.png", full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("svg:visible").count() == CHARTS[kind]
        assert page.evaluate(SMALLEST_LABEL) >= 9
        assert page.evaluate(CLASHES) == []
        assert page.evaluate(CUT_OFF) == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert complaints == []
    assert Path("report.html").stat().st_size < 1e6


def open_game(browser, width=1280):
    page = browser.new_page(offline=True, viewport={"width": width, "height": 720})
    page.complaints = []
    page.on("console", lambda message: page.complaints.append(message.text))
    page.on("pageerror", lambda error: page.complaints.append(str(error)))
    page.goto(Path("game.html").resolve().as_uri())
    return page


def positions(page, selector):
    matching = "(cards, selector) => cards.map(card => card.matches(selector))"
    found = page.locator(".card").evaluate_all(matching, selector)
    return [position for position, matches in enumerate(found) if matches]


@pytest.mark.parametrize(
    ("specs", "table"),
    [
        (["optimal", "memory:capacity=7,forget=0.1,slip=0.1"], {}),
        (["optimal", "optimal"], {}),
        (["memory"], {"players": 1, "pairs": 30, "columns": 10}),
        ([f"memory:capacity={size}" for size in range(2, 8)], {"players": 6, "pairs": 8}),
        (["random", "memory"], {"match": "rank", "pairs": 8, "columns": 4}),
    ],
)
def test_stepping_to_the_end_gives_the_row(browser, specs, table):
    rows = rows_of(*specs, fixed_seats=True, games=1, **table)
    [row] = rows.to_dicts()
    transcript = bench.replay(*specs, seed=1, report="game.html", **table)
    page = open_game(browser, 390)
    catalog = Catalog()
    game = Game(1, rules_of(**table), list(map(catalog.spec, specs)), 0)
    page.get_by_label(f"Player {len(specs)}").check()
    remembered = set()
    for number, guess in enumerate(game.play(), 1):
        page.keyboard.press("ArrowRight")
        assert positions(page, "[data-state=up]") == [guess.first]
        page.get_by_role("button", name="Step").click()
        assert positions(page, "[data-mark='2nd']") == [guess.second]
        shown = set(positions(page, "[data-state=remembered]"))
        assert shown == remembered - {guess.first, guess.second}
        assert page.locator(".score").all_inner_texts() == list(map(str, game.state.scores))
        assert page.inner_text("#deed").startswith(f"Guess {number}: Player {guess.seat + 1} ")
        remembered = set(game.state.recalls[-1].positions)
    page.keyboard.press("ArrowRight")
    matches = [str(row[f"p{seat + 1}_matches"]) for seat in range(len(specs))]
    assert number == row["guesses"]
    assert page.locator(".score").all_inner_texts() == matches
    assert page.inner_text("#deed").endswith(transcript.splitlines()[-1])
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("felt.scrollWidth - felt.clientWidth") == 0
    assert page.complaints == []


def test_play_pause_the_slider_and_the_keys(browser):
    bench.replay("memory", seed=1, pairs=2, report="game.html")
    page = open_game(browser)
    page.clock.install()
    slider = page.get_by_role("slider")
    last_step = slider.get_attribute("max")
    page.keyboard.press("Space")
    page.get_by_role("button", name="Pause").click()
    paused_at = slider.input_value()
    page.clock.run_for(60_000)
    assert slider.input_value() == paused_at != "0"
    page.keyboard.press("Space")
    page.clock.run_for(60_000)
    assert slider.input_value() == last_step
    assert page.inner_text("#play") == "Play"
    slider.fill("2")
    assert page.locator("[data-state=up]").count() == 2
    for key, step in ("ArrowLeft", "1"), ("End", last_step), ("Home", "0"), ("ArrowLeft", "0"):
        page.keyboard.press(key)
        assert slider.input_value() == step
    page.keyboard.press("m")
    assert page.get_by_label("Player 1").is_checked()


def test_a_fault_is_shown_as_text_in_a_notebook(browser):
    fault = "view.match or view.unseen if view.guesses < 3 else int('</script><b>$x')"
    write("broken.py", GREEDY.replace("view.match or view.unseen", fault))
    with pytest.raises(bench.FaultError) as raised:
        bench.replay("greedy", seed=1, load="broken.py")
    write("game.html", f"<meta charset=utf-8>{raised.value.result._repr_html_()}")
    page = open_game(browser)
    frame = page.frame_locator("iframe")
    frame.get_by_role("slider").press("End")
    assert "</script><b>$x" in frame.locator("#remark").inner_text()
    assert frame.locator("[data-state=up]").count() == 1
    assert page.complaints == []


def test_a_transcripts_cards_are_turned_two_at_a_time(browser):
    bench.simulate("memory", games=1, pairs=4, seed=1)
    guesses = bench.replay("games.txt", report="game.html").count("guesses:")
    page = open_game(browser)
    page.keyboard.press("ArrowRight")
    assert page.locator("[data-state=up]:not([data-mark])").count() == 2
    assert page.get_by_role("slider").get_attribute("max") == str(guesses + 1)
    assert page.complaints == []


def test_the_game_within_a_students_page_can_be_stepped_through(browser):
    write("class/ada.py", GREEDY)
    bench.tournament("class", "memory", games=200, pairs=6, seed=1, feedback="pages")
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto(Path("pages/ada.html").resolve().as_uri())
    game = page.frame_locator("iframe").locator("body")
    before = game.inner_text()
    game.get_by_role("button", name="Step").click()
    assert game.inner_text() != before
