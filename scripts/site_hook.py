"""Fits the manual, which is written to be read on GitHub, to the site that MkDocs builds. A warning fails the build."""

import logging
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from pymdownx.slugs import slugify

log = logging.getLogger("mkdocs.hooks.site")
ROOT = Path(__file__).resolve().parent.parent
GITHUB = MarkdownIt("commonmark").enable("table")

LINK_OUT = re.compile(r"\]\(\.\./([^)#\s]*)(#[^)\s]*)?\)")
BLOCKS = ("h1", "h2", "h3", "ul", "ol", "li", "pre", "table", "tr", "blockquote")


def on_page_markdown(markdown: str, page: Any, config: Any, **_: Any) -> str:
    """Sends links that leave docs/ to the repository, provided that what they name is there."""

    def to_repository(link: re.Match[str]) -> str:
        path, anchor = link[1], link[2] or ""
        target = ROOT / unquote(path)
        if not target.exists():
            log.warning("%s links to ../%s, which is not there", page.file.src_uri, path)
        elif anchor and target.suffix == ".md" and anchor[1:] not in anchors(target):
            log.warning("%s links to ../%s%s, and there is no such heading", page.file.src_uri, path, anchor)
        return f"]({config.extra['source_url']}/{path}{anchor})"

    return LINK_OUT.sub(to_repository, markdown)


def anchors(file: Path) -> set[str]:
    headings = re.findall(r"<h\d>(.*?)</h\d>", GITHUB.render(file.read_text("utf-8")))
    return {slugify(case="lower")(heading, "-") for heading in headings}


def on_page_content(html: str, page: Any, **_: Any) -> str:
    """Holds a page to the structure that it has on GitHub, whose Markdown is more lenient about lists."""
    on_github = GITHUB.render(page.markdown)
    for tag in BLOCKS:
        here, there = (len(re.findall(f"<{tag}[ >]", text)) for text in (html, on_github))
        if here != there:
            log.warning(
                f"{page.file.src_uri} has {here} <{tag}> on the site and {there} on GitHub: "
                "put a blank line before each list and table, and indent what is inside an item by four spaces"
            )
    # GitHub needs a bar in a table's cell to be escaped even in code, where MkDocs would show the backslash.
    return re.sub(r"<td[ >].*?</td>", lambda cell: cell[0].replace(r"\|", "|"), html)
