"""The public screenshot functions, on pictures made up here."""

import numpy as np
import pytest
from PIL import Image

from acron.core.errors import InputError
from acron.screenshots import assert_matches, compare

pytest.importorskip("flip_evaluator")

RAMP = np.dstack([np.tile(np.arange(250, dtype=np.uint8), (131, 1))] * 3)


def test_a_reference_is_written_only_when_asked_for(tmp_path):
    reference = tmp_path / "ramp.png"
    with pytest.raises(AssertionError, match="renew=True"):
        assert_matches(RAMP, reference)
    assert not reference.exists()
    assert np.array_equal(Image.open(tmp_path / "failures" / "ramp.png"), RAMP)
    with pytest.raises(InputError, match="another folder"):
        assert_matches(RAMP, reference, failures=tmp_path)
    assert_matches(RAMP, reference, renew=True)
    assert_matches(RAMP + (RAMP % 9 == 0), reference)
    assert np.array_equal(Image.open(reference), RAMP)


def test_a_small_blemish_is_found_shown_and_placed(tmp_path):
    assert_matches(RAMP, tmp_path / "ramp.png", renew=True)
    spoilt = RAMP.copy()
    spoilt[-12:, -12:] = 255, 0, 0
    found = compare(spoilt, RAMP)
    assert found.mean < 0.03
    assert found.worst_tile_px == (230, 111)
    with pytest.raises(AssertionError, match=r"worst tile.*\(230, 111\).*a grey ramp"):
        assert_matches(spoilt, tmp_path / "ramp.png", shows="a grey ramp")
    old, new, difference = np.hsplit(np.array(Image.open(tmp_path / "failures" / "ramp.png")), 3)
    assert np.array_equal(old, RAMP)
    assert np.array_equal(new, spoilt)
    assert difference[-5, -5].min() > 200
    assert difference[:50].max() == 0


def test_mistakes_are_named(tmp_path):
    assert_matches(RAMP, tmp_path / "ramp.png", renew=True)
    with pytest.raises(AssertionError, match=r"250x131.*250x20"):
        assert_matches(RAMP[:20], tmp_path / "ramp.png")
    with pytest.raises(InputError, match="uint8"):
        compare(RAMP / 255, RAMP)
    (tmp_path / "text.png").write_text("not a picture")
    with pytest.raises(InputError, match=r"text\.png"):
        assert_matches(RAMP, tmp_path / "text.png")
