"""Runs every block of the manual, each in a folder of its own and on the one ShowBase."""

import re
import shlex

import pytest

from tests.docs.runners import RUNNERS, VARIABLES, is_run_elsewhere, parse

ALIASES = r"^(python|uv run) main\.py"


@pytest.mark.usefixtures("folder")
def test_block_runs(block, screen):
    assert block.language in RUNNERS, "there is no way to run this block"
    RUNNERS[block.language](block, screen)


def test_commands_in_the_text_are_valid(page):
    for span in page.code_spans:
        line = re.sub(ALIASES, "acron", span).removeprefix("uv run ")
        if re.match(r"acron (?!world|light)", line):  # those two are task chains
            parse([{"Q": "low", "COMMAND": "fly"}.get(one, one) for one in shlex.split(line)[1:]])
        elif re.match(rf"{VARIABLES}(pip|python|pytest|git) ", line):
            assert is_run_elsewhere(line), f"list it in RUN_ELSEWHERE: {line}"
