"""The manual's pages, parsed."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

CLONE = Path(__file__).resolve().parents[2]


class Block(NamedTuple):
    page: "Page"
    line: int
    language: str
    text: str

    @property
    def file_name(self):
        """A block that opens with a comment such as `# flight.toml` is that file."""
        named = re.match(r"# (\S+\.toml)\n", self.text)
        return named and named[1]


class Page:
    def __init__(self, path):
        self.path, self.text = path, path.read_text("utf-8")
        tokens = MarkdownIt().enable("table").parse(self.text)
        self.blocks = [
            Block(self, token.map[0] + 1, token.info if token.markup else "sh", token.content)
            for token in tokens
            if token.type in ("fence", "code_block")
        ]
        spans = [span for token in tokens for span in token.children or ()]
        self.code_spans = [span.content for span in spans if span.type == "code_inline"]
        self.links = [span.attrs[key] for span in spans for key in {"href", "src"} & {*span.attrs}]
        self.headings = [
            tokens[at + 1].content for at, one in enumerate(tokens) if one.type == "heading_open"
        ]
        self.names = {name for span in self.code_spans for name in re.findall(r"\w+", span)}


PATHS = [CLONE / "README.md", CLONE / "CHANGELOG.md", *sorted(CLONE.glob("docs/*.md"))]
PAGES = {path.stem: Page(path) for path in PATHS}
