"""A forecast as a picture."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from acron import physics
from acron.core import figures
from acron.core.errors import InputError
from acron.core.units import DAY_S, HOUR_S
from acron.forecast.run import Column, Forecast
from acron.site import Precipitation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LONGEST_IN_FULL_DAYS = 45  # a longer forecast is drawn a day to the point
_MOST_POINTS = 2000
_WIND_ARROWS = 40


class _Bins:
    """Runs of rows that are drawn as one point."""

    def __init__(self, forecast: Forecast) -> None:
        rows = len(forecast)
        self.daily = rows * forecast.step_s > _LONGEST_IN_FULL_DAYS * DAY_S
        size = round(DAY_S / forecast.step_s) if self.daily else -(-rows // _MOST_POINTS)
        size = max(size, 1)
        self.firsts = np.arange(0, rows - size + 1, size)
        self._sizes = np.diff(self.firsts, append=rows)  # the last takes in what is left over
        self.times = forecast.local_times[self.firsts + (self._sizes - 1) // 2]

    def mean(self, values: Column) -> Column:
        return np.asarray(np.add.reduceat(values, self.firsts, dtype=np.float64) / self._sizes)

    def least(self, values: Column) -> Column:
        return np.asarray(np.minimum.reduceat(values, self.firsts))

    def most(self, values: Column) -> Column:
        return np.asarray(np.maximum.reduceat(values, self.firsts))


def meteogram(forecast: Forecast) -> bytes:
    """Return a PNG of air, cloud, precipitation, wind, visibility and pressure."""
    if len(forecast) < 2:
        raise InputError("a meteogram needs two rows or more: make the step shorter than the run")
    bins, columns = _Bins(forecast), forecast.columns
    figure, (air, sky, water, wind, visibility, pressure) = figures.stacked_panels(
        _title(forecast),
        "air, °C",
        "sky, %",
        f"precipitation,\n{'mm a day' if bins.daily else 'mm/h'}",
        "wind, m/s",
        "least visibility, km" if bins.daily else "visibility, km",
        "pressure, hPa",
    )
    from matplotlib import dates

    times, air_c = bins.times, columns["air_c"]
    air.fill_between(
        times, bins.least(air_c), bins.most(air_c), color=figures.WARM, alpha=0.2, lw=0
    )
    air.plot(times, bins.mean(air_c), color=figures.WARM, lw=1.2, label="air")
    air.plot(times, bins.mean(columns["dew_point_c"]), color=figures.COOL, lw=1, label="dew point")

    cover = 100 * bins.mean(columns["cloud_cover"])
    sky.fill_between(times, cover, color=figures.GREY, alpha=0.45, lw=0, label="cloud cover")
    humidity = 100 * bins.mean(columns["relative_humidity"])
    sky.plot(times, humidity, color=figures.COOL, lw=1, label="humidity")
    sky.set_ylim(0, 103)

    _draw_precipitation(water, forecast, bins)
    _draw_wind(wind, forecast, bins)
    visibility.semilogy(
        times, bins.least(columns["visibility_m"]) / 1000, color=figures.GREY, lw=1.2
    )
    visibility.set_yticks([0.1, 1, 10, 100], ["0.1", "1", "10", "100"])
    visibility.set_ylim(min(0.1, 0.8e-3 * columns["visibility_m"].min()), 320)
    visibility.minorticks_off()
    pressure.plot(times, bins.mean(columns["pressure_hpa"]), color=figures.GREY, lw=1.2)
    low_hpa, high_hpa = columns["pressure_hpa"].min(), columns["pressure_hpa"].max()
    pressure.set_ylim(low_hpa - 3, high_hpa + 3)

    if not bins.daily and forecast.step_s <= 3 * HOUR_S:
        night = (bins.mean(columns["sun_elevation_deg"]) < 0).tolist()
        for panel in figure.axes:
            across = panel.get_xaxis_transform()
            panel.fill_between(times, 0, 1, night, transform=across, color="#1a365d10", lw=0)
    ticks = dates.AutoDateLocator(maxticks=14)  # type: ignore[no-untyped-call]
    pressure.xaxis.set_major_locator(ticks)
    pressure.xaxis.set_major_formatter(dates.ConciseDateFormatter(ticks))  # type: ignore[no-untyped-call]
    pressure.set_xlim(*forecast.local_times[[0, -1]])
    pressure.set_xlabel(f"local time, {forecast.start.tzname()}")
    return figures.as_png(figure)


def _title(forecast: Forecast) -> str:
    scenario, site = forecast.scenario, forecast.scenario.site
    kind, given = scenario.chosen_source
    name = kind.display_name(given) or scenario.name
    latitude = f"{abs(site.latitude_deg):.1f}° {'S' if site.latitude_deg < 0 else 'N'}"
    return f"{name} at {latitude}, from {forecast.start.day} {forecast.start:%B %Y, %H:%M}"


def _draw_precipitation(panel: "Axes", forecast: Forecast, bins: _Bins) -> None:
    """Draw the rate from the running total, so that a shower between two rows is not lost."""
    total_mm, kinds = forecast.columns["rain_total_mm"], forecast.columns["precipitation"]
    per_s = DAY_S if bins.daily else HOUR_S
    rates = np.gradient(total_mm, forecast.step_s / per_s)
    frozen = np.isin(
        kinds, [list(Precipitation).index(Precipitation(k)) for k in ("sleet", "snow")]
    )
    snowy = np.where(kinds == 0, forecast.columns["air_c"] < 1.0, frozen)
    whole, snow = bins.mean(rates), bins.mean(rates * snowy)
    step: Literal["mid"] | None = "mid" if bins.daily else None
    panel.fill_between(bins.times, snow, whole, step=step, color=figures.WET, lw=0, label="rain")
    panel.fill_between(bins.times, snow, step=step, color=figures.FROZEN, lw=0, label="snow, sleet")
    panel.set_ylim(0, max(1.0, 1.15 * whole.max()))
    panel.text(0.005, 0.9, f"{total_mm[-1]:.1f} mm in all", transform=panel.transAxes, fontsize=9)


def _draw_wind(panel: "Axes", forecast: Forecast, bins: _Bins) -> None:
    columns = forecast.columns
    gusts_mps = bins.most(columns["gust_mps"])
    panel.fill_between(bins.times, gusts_mps, color=figures.GREY, alpha=0.2, lw=0, label="gusts")
    panel.plot(bins.times, bins.mean(columns["wind_mps"]), color=figures.GREY, lw=1, label="wind")
    top_mps = 1.35 * max(gusts_mps.max(), 1.0)
    panel.set_ylim(0, top_mps)

    stride = -(-bins.times.size // _WIND_ARROWS)
    shown = slice(stride // 2, None, stride)
    parts = physics.wind_vector(1.0, columns["wind_from_deg"])
    east, north = (bins.mean(part)[shown] for part in parts)
    panel.quiver(
        bins.times[shown],
        np.full(east.size, 0.88 * top_mps),
        east,
        north,
        pivot="mid",
        scale=65,
        width=0.0013,
        color="#2d3748",
    )
