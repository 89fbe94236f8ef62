import numpy as np
import pytest
from scipy.integrate import quad

from acron.physics import AIR_EXTINCTION_PER_M, AIR_SCALE_HEIGHT_M, EARTH_RADIUS_M
from acron.render.sky.luts import atmosphere_luts
from acron.render.sky.scattering import columns_to_space_m, haze_phase, lut_axes


def test_haze_phase_function_is_normalised():
    assert 2 * np.pi * quad(haze_phase, -1, 1)[0] == pytest.approx(1.0, rel=1e-6)


def test_air_mass_agrees_with_kasten_and_young():
    from pvlib.atmosphere import get_relative_airmass

    heights_m, sines = lut_axes(40, 128)
    columns_m = columns_to_space_m(40, 128)[0][0, :, 0]
    above = sines > 0.05
    expected = get_relative_airmass(np.degrees(np.arccos(sines[above])), "kastenyoung1989")
    vertical_m = AIR_SCALE_HEIGHT_M * np.exp(-heights_m[0] / AIR_SCALE_HEIGHT_M)
    assert columns_m[above] / vertical_m == pytest.approx(expected, rel=0.04)


def test_clean_air_sends_about_half_of_what_it_scatters_to_the_ground():
    sky = atmosphere_luts(0.0, 0.0)
    scattered = 1 - np.exp(-AIR_EXTINCTION_PER_M * AIR_SCALE_HEIGHT_M)
    # Light from the ground, scattered down again, adds to the half.
    assert 0.5 < sky.diffuse_at(0.0, 0.98)[1] / scattered < 1.0


def test_high_cloud_keeps_a_red_sun_after_sunset():
    sky, sine = atmosphere_luts(3e-5, 0.0), -np.sqrt(2 * 6000 / EARTH_RADIUS_M)
    red, green, blue = sky.beam_at(11_000.0, sine)
    assert not sky.beam_at(0.0, sine).any()
    assert red > 0.05
    assert red > green > blue
