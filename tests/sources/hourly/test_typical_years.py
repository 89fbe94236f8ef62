"""pvlib's three typical years come back through `forecast`, as pvlib itself reads them."""

import datetime
from pathlib import Path

import numpy as np
import pvlib
import pytest

from acron import load_scenario
from acron.forecast import forecast
from tests.sources.hourly.files import EPW_HEADER, epw

DATA = Path(pvlib.__file__).parent / "data"
STEPS_AN_HOUR = 12


def tmy2_as_epw(path):
    data, place = pvlib.iotools.read_tmy2(DATA / "12839.tm2")
    location = ",".join(str(place[key]) for key in ("latitude", "longitude", "TZ", "altitude"))
    starts = [
        datetime.datetime(1900 + year, month, day, hour - 1)
        for year, month, day, hour in data[["year", "month", "day", "hour"]].astype(int).values
    ]
    columns = {
        "air": data.DryBulb / 10,
        "dew": data.DewPoint / 10,
        "pressure": data.Pressure * 100,
        "ghi": data.GHI,
        "bearing": data.Wdir,
        "wind": data.Wspd / 10,
        "total": data.TotCld,
        "opaque": data.OpqCld,
        "ceiling": data.CeilHgt,
    }
    path.write_text(
        epw(starts, EPW_HEADER.replace("47.5,8.5,1.0,400.0", location), **columns), "utf-8"
    )
    data, place = pvlib.iotools.read_epw(path)
    return data.assign(pressure=data.atmospheric_pressure / 100, cover=data.total_sky_cover), place


@pytest.fixture(scope="module", params=["703165TY.csv", "723170TYA.CSV", "12839.tm2"])
def year(request, tmp_path_factory):
    """Return pvlib's table and place, and a forecast from the midnight before the first row."""
    path = DATA / request.param
    if path.suffix == ".tm2":
        data, place = tmy2_as_epw(path := tmp_path_factory.mktemp("tmy2") / "miami.epw")
    else:
        data, place = pvlib.iotools.read_tmy3(path)
        data = data.assign(cover=data["TotCld (tenths)"])
    keys = {"weather": path, "site.month": 1, "site.day": 1, "site.start_hour_local": 0}
    return data, place, forecast(load_scenario("fair", keys), 8760, 3600 / STEPS_AN_HOUR)


def on_the_hour(result, name):
    return result.columns[name][STEPS_AN_HOUR::STEPS_AN_HOUR]


def by_days(hourly):
    return np.reshape(np.asarray(hourly), (365, 24)).sum(axis=1)


def test_the_place_is_the_files(year):
    _, place, result = year
    site, land = result.scenario.site, result.scenario.terrain.land
    found = site.latitude_deg, site.longitude_deg, site.utc_offset_h, land.site_elevation_m
    assert found == pytest.approx(
        [place[key] for key in ("latitude", "longitude", "TZ", "altitude")]
    )


def test_the_air_comes_back_hour_by_hour(year):
    data, _, result = year
    assert np.abs(on_the_hour(result, "air_c") - data.temp_air).max() < 0.01
    dew_point_c = np.minimum(data.temp_dew, data.temp_air)
    assert np.abs(on_the_hour(result, "dew_point_c") - dew_point_c).max() < 0.01
    assert np.abs(on_the_hour(result, "pressure_hpa") - data.pressure).max() < 0.01


def test_irradiance_comes_back_day_by_day_and_hour_by_hour(year):
    data, _, result = year
    ghi_wm2 = result.columns["ghi_wm2"]
    means_wm2 = (ghi_wm2[1:] + ghi_wm2[:-1]).reshape(-1, STEPS_AN_HOUR).mean(axis=1) / 2
    assert by_days(means_wm2) == pytest.approx(by_days(data.ghi), rel=0.002)
    assert by_days(on_the_hour(result, "ghi_wm2")) == pytest.approx(by_days(data.ghi), rel=0.05)
    assert np.percentile(np.abs(means_wm2 - data.ghi), 99) < 15


def test_the_cover_is_the_files_unless_it_rains(year):
    data, _, result = year
    fallen_mm = np.diff(result.columns["rain_total_mm"][::STEPS_AN_HOUR])
    is_wet = fallen_mm + np.roll(fallen_mm, -1) > 0
    expected = np.where(is_wet, 1, data.cover / 10)
    assert on_the_hour(result, "cloud_cover") == pytest.approx(expected, abs=1e-5)
