"""A climate as a picture."""

import numpy as np

from acron.climate import sky_index
from acron.climate.dat_file import COMPASS, PATTERN_DAYS, PATTERNS, Climate, dates_of, record_index
from acron.core import figures


def plot_climate(climate: Climate, year: int | None = None) -> bytes:
    """Return a PNG of all three patterns, or of one calendar year."""
    figure, (air, sky, water, speed, bearing, light) = figures.stacked_panels(
        climate.name if year is None else f"{climate.name}, {year}",
        "air, °C",
        "sky index",
        "precipitation,\nmm a day",
        "wind, mph",
        "wind from",
        "light",
    )
    days = climate.days if year is None else climate.days[record_index(dates_of(year))]
    at = np.arange(days.size)
    air.plot(at, days["midday_tenths_c"] / 10, color=figures.WARM, lw=0.8, label="midday")
    air.plot(at, days["midnight_tenths_c"] / 10, color=figures.COOL, lw=0.8, label="midnight")

    skies = np.stack([days["midday_sky"], days["midnight_sky"]], axis=1)
    half_days = np.arange(skies.size) / 2
    edges = np.array([0, *sky_index.LAST_OF_EACH, sky_index.WETTEST])
    for label, colour, chosen in (
        ("rain", figures.WET, skies > edges[2]),
        ("overcast", figures.GREY, (skies > edges[1]) & (skies <= edges[2])),
        ("clear", figures.SUNNY, skies <= edges[1]),
    ):
        sky.plot(half_days[chosen.ravel()], skies[chosen], ".", color=colour, ms=2.5, label=label)
    depths_mm = sky_index.depth_mm(skies).sum(axis=1)
    water.fill_between(at, depths_mm, step="mid", color=figures.WET, lw=0.4)
    water.set_ylim(0, max(1.0, 1.05 * depths_mm.max()))

    speed.plot(at, days["wind_mph"], color=figures.GREY, lw=0.8)
    speed.set_ylim(bottom=0)
    bearing.plot(at, days["wind_from"], ".", color=figures.GREY, ms=2.5)
    bearing.set_yticks(range(1, len(COMPASS) + 1), COMPASS)
    up_h, down_h = days["light_up_min"] / 60, days["light_down_min"] / 60
    light.fill_between(at, up_h, down_h, color=figures.SUNNY, alpha=0.7, lw=0)
    light.set_yticks(range(0, 25, 6), [f"{hour:02}:00" for hour in range(0, 25, 6)])
    light.set_xlim(0, days.size - 1)
    light.set_xticks(*_month_ticks(year))
    return figures.as_png(figure)


def _month_ticks(year: int | None) -> tuple[list[int], list[str]]:
    dates = dates_of(year or 1900).tolist()
    firsts = {at: f"{date:%b}" for at, date in enumerate(dates) if date.day == 1}
    if year is None:
        firsts = {
            pattern * PATTERN_DAYS + at: f"{month}\npattern {pattern}" if at == 0 else month
            for pattern in range(PATTERNS)
            for at, month in list(firsts.items())[::3]
        }
    return list(firsts), list(firsts.values())
