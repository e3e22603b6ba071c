import os
import shutil
from pathlib import Path

import pytest

import bench
from tests.helpers import GREEDY, write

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
    "exact": lambda: bench.exact(["memory", "random-then-memory"], pairs=8),
    "tables": lambda: bench.exact(["memory", "optimal"], pairs="2..12"),
    "best-reply": lambda: bench.best_reply("memory", pairs=8),
    "tune": lambda: bench.tune("optimal:capacity=2..20,forget=0..0.2", "memory", budget=200_000),
    "tournament": tournament,
    "explain": lambda: bench.explain("optimal", "random-then-memory", games=2000, seed=1),
    "explain alone": lambda: bench.explain("memory:capacity=7", players=1, games=500, seed=1),
}
CHARTS = dict.fromkeys(PAGES, 1) | {"two": 3, "default": 4, "many": 5, "sweep": 4}
CHARTS |= {"grid": 5, "small grid": 5, "self-play": 3, "tournament": 2}
CHARTS |= {"alone": 4, "seats": 2, "lineups": 3, "copies": 4, "explain": 3, "explain alone": 3}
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
    assert page.locator("svg").count() == CHARTS[kind]
    assert page.evaluate(CLASHES) == []
    assert page.evaluate(CUT_OFF) == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert complaints == []
    assert Path("report.html").stat().st_size < 1e6
