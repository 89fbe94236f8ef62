import numpy as np
import pytest

from acron import physics
from acron.core.errors import InputError
from acron.site import Model, Settings
from acron.site.state import STATE_DTYPE


def recorded(model, sim_s):
    states = np.empty(len(sim_s), STATE_DTYPE)
    model.record(np.array(sim_s), states)
    return states


def test_recording_leaves_the_model_and_its_ticks_as_stepping_does():
    ticks = [], []
    recorder, stepper = (Model(Settings(rain=True), on_ticks=seen.append) for seen in ticks)
    states = recorded(recorder, [0.0, 0.1, 59.0, 60.0, 19_000.5, 400_000.0])
    stepper.step(400_000)
    assert recorder.current == stepper.current
    assert states["sim_s"].tolist() == [0.0, 0.1, 59.0, 60.0, 19_000.5, 400_000.0]
    assert np.concatenate(ticks[0]).tobytes() == np.concatenate(ticks[1]).tobytes()


@pytest.mark.parametrize("sim_s", [[], [5.0], [20.0, 20.0], [30.0, 20.0], [20.0, np.nan, 40.0]])
def test_times_must_rise_from_now(sim_s):
    model = Model()
    model.step(10)
    with pytest.raises(InputError, match="rising times"):
        recorded(model, sim_s)


@pytest.mark.parametrize("dew_point_c", [-25, -10, -3, 1])
def test_what_falls_follows_the_true_wet_bulb(dew_point_c):
    """The kernel skips the wet bulb where a bound on it decides."""
    ticks = []
    settings = Settings(low_c=-8, high_c=50, dew_point_c=dew_point_c, manual_rain_mm_h=1, fog="off")
    Model(settings, on_ticks=ticks.append).step(86_400)
    rows = np.concatenate(ticks)
    rows = rows[rows["rain_mm_h"] > 0]
    wet_c = physics.wet_bulb_c(rows["air_c"], rows["relative_humidity"], rows["pressure_hpa"])
    assert 0 < rows["snow_share"].mean() < 1
    assert rows["snow_share"] == pytest.approx(physics.snow_share(wet_c), abs=1e-9)
