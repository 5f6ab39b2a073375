import shutil

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import reportgen

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-domain-reliability",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture(scope="session")
def report(penguins):
    return reportgen.profile(penguins, by="species")


@pytest.fixture(scope="session")
def modelled(penguins):
    return reportgen.profile(penguins, target="sex", clusters=3)


@pytest.fixture(scope="session")
def comparison(penguins):
    frame = pl.read_csv(penguins, null_values="NA")
    return reportgen.compare(frame.filter(pl.col("island") != "Biscoe"), frame.filter(pl.col("island") == "Biscoe"))


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright's event loop runs, a notebook client cannot start its own."""
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from disk. It must ask for nothing else, and report no error."""
    contexts, faults = [], []

    def open_page(html, width=1200, **options):
        file = tmp_path / f"page{len(contexts)}.html"
        file.write_text(html, encoding="utf-8")
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
