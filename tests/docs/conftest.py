"""A test that takes `page` or `block` is run for each one in the manual."""

import pytest

from tests.docs.manual import PAGES
from tests.docs.stand_ins import folder, metar_url, screen, tiny_base

__all__ = ["folder", "metar_url", "screen", "tiny_base"]


@pytest.fixture
def pages():
    return PAGES


def pytest_generate_tests(metafunc):
    if "page" in metafunc.fixturenames:
        metafunc.parametrize("page", PAGES.values(), ids=PAGES)
    if "block" in metafunc.fixturenames:
        blocks = [block for page in PAGES.values() for block in page.blocks]
        metafunc.parametrize("block", blocks, ids=lambda one: f"{one.page.path.name}:{one.line}")
