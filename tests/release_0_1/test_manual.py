"""The manual's blocks and the examples of release 0.1.0 still run."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.docs.manual import CLONE, PAGES, Page
from tests.docs.runners import RUNNERS, options_shown, options_taken

HERE = Path(__file__).parent
BLOCKS = [*Page(HERE / "manual.md").blocks, *Page(HERE / "names.md").blocks]


def with_its_files(block):
    named = (one for one in block.page.blocks if one.file_name and one.file_name in block.text)
    return block.language, block.text, *(one.text for one in named)


# What tests/docs and tests/examples run byte for byte is not run twice.
LIVE_BLOCKS = {with_its_files(block) for page in PAGES.values() for block in page.blocks}
LIVE_EXAMPLES = {path.read_bytes() for path in CLONE.glob("examples/*.py")}


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    "block",
    [one for one in BLOCKS if one.language != "text" and with_its_files(one) not in LIVE_BLOCKS],
    ids=lambda one: f"{one.page.path.name}:{one.line}",
)
def test_block_runs(block, screen):
    RUNNERS[block.language](block, screen)


def test_every_command_keeps_its_options():
    (synopsis,) = (block.text for block in BLOCKS if block.language == "text")
    taken = options_taken()
    for command, options in options_shown(synopsis).items():
        assert options <= taken[command]


@pytest.mark.parametrize(
    "example",
    [
        path
        for path in sorted(HERE.glob("examples/*.py"))
        # One always runs, since pytest would report an empty list as a skip.
        if path.read_bytes() not in LIVE_EXAMPLES or path.stem == "cloud_volume"
    ],
    ids=lambda path: path.stem,
)
def test_example_shows_cloud_until_detached(example, tmp_path):
    play = [sys.executable, CLONE / "tests/examples/play.py", example, tmp_path]
    subprocess.run(play, check=True, timeout=600)
    before, attached, detached = (
        np.array(Image.open(tmp_path / f"{name}.png").convert("RGB"), float)[:165]  # no caption
        for name in ("before", "attached", "detached")
    )
    assert (np.load(tmp_path / "buffers.npz")["cloud_opacity"] > 0.5).mean() > 0.02
    assert np.abs(attached - before).mean() > 10
    assert np.abs(detached - before).max() <= 1
