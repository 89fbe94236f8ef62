import re
from pathlib import Path

CLONE = Path(__file__).resolve().parents[2]


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in page.headings}


def targets(page):
    for link in page.links:
        if not link.startswith("https://"):
            name, _, anchor = link.partition("#")
            yield (page.path.parent / name).resolve() if name else page.path, anchor


def test_links_and_pictures_resolve(page, pages):
    for path, anchor in targets(page):
        assert path.exists()
        assert not anchor or anchor in anchors(pages[path.stem]), path.name


def test_paths_in_the_text_exist(page):
    for span in page.code_spans:
        if re.fullmatch(r"(\.ci|assets|config|docs|examples|shaders|tests)/[\w./-]*", span):
            assert (CLONE / span).exists() or f"/{span}" in (CLONE / ".gitignore").read_text()


def test_the_readme_lists_every_page(pages):
    listed = {path for path, _ in targets(pages["README"])}
    assert {page.path for page in pages.values()} - listed == {pages["README"].path}


def test_every_picture_is_shown(pages):
    shown = {path for page in pages.values() for path, _ in targets(page)}
    assert set(CLONE.glob("docs/pictures/*")) - shown == set()
