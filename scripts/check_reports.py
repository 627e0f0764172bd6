"""Read lakediff's reports as people will: the page in Chromium, and the Markdown through a parser.

usage: check_reports.py page CHROMIUM REPORT.html [SCREENSHOT_FOLDER]
       check_reports.py hostile CHROMIUM REPORT.html REPORT.md

The tests in cmd/lakediff write the reports and run this.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from markdown_it import MarkdownIt
from playwright.sync_api import Page, expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def opened(chromium: str, report: str) -> Iterator[Page]:
    """Open a report, which must fetch nothing, raise nothing and break no policy."""
    url = Path(report).resolve().as_uri()
    events: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1200, "height": 960}, offline=True)
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error.message))
        page.on("dialog", lambda dialog: events.append(dialog.message))
        page.goto(url)
        yield page
        browser.close()
    assert events == [url], events


def check_filters(page: Page) -> None:
    def shown(kind: str) -> int:
        return int(page.locator(f"[data-kind={kind}] .row:not([hidden])").count())

    changed, added = shown("changed"), shown("added")
    assert changed > 0 and added > 0 and shown("removed") > 0

    page.uncheck("[name=kind][value=added]")
    assert (shown("changed"), shown("added")) == (changed, 0)
    expect(page.locator("[data-kind=added]")).to_be_hidden()
    page.check("[name=kind][value=added]")

    page.click(".bar[value=amount]")
    expect(page.locator("[name=column]")).to_have_value("amount")
    assert 0 < shown("changed") == page.locator("[data-column=amount]").count() < changed
    assert shown("added") == 0
    page.select_option("[name=column]", "")

    page.fill("[name=text]", "ADDRESS.CITY")
    assert 0 < shown("changed") == page.locator(".pair b", has_text=".city").count() < changed
    page.fill("[name=text]", "nothing has this")
    expect(page.locator("output")).to_contain_text("0 of the")
    page.fill("[name=text]", "")
    assert (shown("changed"), shown("added")) == (changed, added)


def check_page(chromium: str, report: str, screenshots: str = "") -> None:
    def look(name: str) -> str:
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} scrolls sideways"
        if screenshots:
            page.screenshot(path=Path(screenshots) / f"{name}.png")
        return str(page.evaluate("getComputedStyle(document.body).backgroundColor"))

    with opened(chromium, report) as page:
        light = look("light")
        page.emulate_media(color_scheme="dark")
        assert look("dark") != light
        expect(page.locator("#findings")).to_contain_text("1.19")
        check_filters(page)
        page.click("#sql summary")
        expect(page.locator("#sql pre")).to_be_visible()
        page.set_viewport_size({"width": 360, "height": 2000})
        page.evaluate("scrollTo(0, 0)")
        look("narrow")


def check_hostile(chromium: str, report: str, markdown: str) -> None:
    with opened(chromium, report) as page:
        assert page.locator("script").count() == 1 and page.locator("img").count() == 0
        expect(page.locator("del").first).to_contain_text("<script>alert(1)</script>")
        page.click(".bar >> nth=0")
        assert page.locator(".row:not([hidden])").count() > 0

    # All text from the data must be in code spans, and no bar in it may end a cell.
    blocks = MarkdownIt("commonmark").enable("table").parse(Path(markdown).read_text(encoding="utf-8"))
    spans = []
    for token in [*blocks, *(child for block in blocks for child in block.children or [])]:
        if token.type == "code_inline":
            spans.append(token.content)
        elif token.type != "inline":
            assert not any(word in token.content for word in ("script", "img", "@", "`", "forged")), token
    assert any("@name | `` #1" in span and span.endswith("\\u009b'") for span in spans), spans


if __name__ == "__main__":
    if sys.argv[1] == "page":
        check_page(*sys.argv[2:])
    else:
        check_hostile(*sys.argv[2:])
