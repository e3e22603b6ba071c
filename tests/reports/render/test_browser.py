import os
import shutil
from pathlib import Path

import pytest

import bench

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


@pytest.mark.parametrize(
    ("specs", "against", "charts"),
    [
        (["memory", "optimal"], None, 4),
        (None, None, 4),
        (["memory:capacity=1..30"], None, 5),
        (["memory:capacity=1..20"], "memory:capacity=7", 5),
        (["random-then-memory:capacity=10..14..2,forget=0..0.1..0.05"], "memory", 6),
    ],
)
def test_the_report_renders_offline_without_overlaps(browser, specs, against, charts):
    bench.run(specs, against=against, games=500, seed=1, report="report.html")
    page, requests, complaints = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(address := Path("report.html").resolve().as_uri())
    assert page.locator("svg").count() == charts
    assert page.evaluate(CLASHES) == []
    for width in 1200, 400:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert ([url for url in requests if not url.startswith("data:")], complaints) == ([address], [])
    assert Path("report.html").stat().st_size < 1e6
