"""The weather that a report implies, with every gap filled and every code as a quantity."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from acron import physics
from acron.core.interpolation import clamp, smoothstep
from acron.physics.air import STANDARD_AIR_C
from acron.physics.radiation import random_overlap
from acron.physics.wind import GUST_SIGMAS
from acron.regional.metar.cloud_types import GenusClues, ReportedSky, guess_sky
from acron.regional.metar.report import Report

_SNOW, _HAIL = {"SN", "SG", "IC"}, {"GR", "GS"}
_LIQUID = {"RA", "DZ"}
_FALLING = {*_SNOW, *_HAIL, *_LIQUID, "PL", "UP"}
# The least and the usual rate [mm/h, as water] when light, moderate and heavy.
_RAIN_MM_H = ((0.1, 1.5), (2.5, 5.0), (7.6, 25.0))
_DRIZZLE_MM_H = ((0.05, 0.15), (0.25, 0.4), (0.5, 0.8))
_SNOW_MM_H = ((0.01, 0.5), (0.3, 1.5), (0.8, 3.0))
_CRYSTALS_MM_H = ((0.01, 0.02),) * 3
_BLOWN_SNOW_MM_H = (0.05, 3.0)
_RAISED_SNOW = re.compile("(BL|DR)SN")  # blowing, or drifting below eye level
_BLOWABLE_SNOW_MM = 10.0  # as water: some 10 cm
_VISIBILITY_IN_M = {"FG": 500.0, "DS": 800.0, "SS": 800.0, "BR": 3000.0, "HZ": 5000.0, "FU": 5000.0}
_CLEAR_VISIBILITY_M = ((1000.0, 12_500.0), (1010.0, 18_500.0), (1020.0, 29_000.0))  # under hPa
_CLEAREST_M = 37_500.0
_LEAST_VISIBILITY_M = 25.0  # 0000 means under 50 m
_THICKEST_HAZE_PER_M = physics.KOSCHMIEDER / 1500.0
_HAZE_OVER_FOG_PER_M = physics.KOSCHMIEDER / 12_000.0
_CLEAR_SKY_FOG_DEPTH_M, _DEEPEST_FOG_M = 100.0, 400.0
_LOWEST_BASE_M = 30.0
_USUAL_WIND_MPS, _USUAL_WIND_FROM_DEG, _USUAL_SPREAD_C = 3.0, 270.0, 6.0
_STEADY_TURBULENCE = 0.08
_CLEAR_SWING_C, _WARMEST_HOUR = 5.0, 16.0  # to either side of the mean


class ConvectiveCloud(NamedTuple):
    """A cumulonimbus or towering cumulus that a report tells of."""

    distance_m: float  # 0: the station's precipitation falls from it
    is_cumulonimbus: bool
    thunder: bool
    rain_mm_h: float
    hail: bool


@dataclass(frozen=True)
class Observation:
    """The weather at a station for as long as a report holds."""

    report: Report
    air_c: float
    dew_point_c: float
    mean_air_c: float  # of the air mass: a guess at the day's mean
    sea_level_pressure_hpa: float
    wind_mps: float
    wind_from_deg: float
    turbulence_intensity: float
    gust_turn_deg: float  # to either side
    haze_per_m: float
    fog_per_m: float
    fog_depth_m: float
    rain_mm_h: float  # from the low deck, as water
    snow_share: float  # of that
    blown_snow_mm_h: float  # these two are as in the site's `ObservedForcing`
    least_snow_mm: float
    wet_bulb_shift_c: float  # makes what falls as frozen as it was seen to be
    sky: ReportedSky
    convective_cloud: ConvectiveCloud | None

    irradiance_scale = 1.0  # a report does not measure sunshine

    @property
    def layer_cover(self) -> float:
        """The low deck's cover, unless that is cumulus."""
        return self.cover * (self.sky.low.genus not in ("cumulus", "cumulonimbus"))

    @property
    def cover(self) -> float:
        return self.sky.low.cover

    @property
    def sheet_cover(self) -> float:
        """The cover of low cloud that would shade as much as the two upper sheets do."""
        return float(
            random_overlap(*(cloud.opaque_cover if cloud else 0.0 for cloud in self.sky[1:]))
        )

    @property
    def upper_cover(self) -> float:
        return float(random_overlap(*(cloud.cover if cloud else 0.0 for cloud in self.sky[1:])))

    @property
    def rain_deck_cover(self) -> float:
        """The rain deck's cover: steady precipitation needs cloud everywhere."""
        return float(self.rain_mm_h > 0.0)


class _PresentWeather(NamedTuple):
    """The two-letter codes of present weather."""

    here: set[str]
    near: set[str]
    intensity: int  # of what falls here: 0 nothing, 1 light, 2 moderate, 3 heavy


def observe(
    report: Report, local_hour: float, elevation_m: float, last: Observation | None = None
) -> Observation:
    """Return a report's weather. What it leaves out is as in `last`, or else a usual value."""
    present = _present_weather(report.weather)
    here = present.here
    pressure_hpa = _first(
        report.pressure_hpa, last.sea_level_pressure_hpa if last else None, 1013.25
    )
    air_c, dew_point_c = _air_and_dew_point_c(report, here, elevation_m, last)
    wind_mps = _first(report.wind_mps, last.wind_mps if last else None, _USUAL_WIND_MPS)
    gust_share = (report.gust_mps or 0.0) / wind_mps - 1.0 if wind_mps else 0.0

    air_per_m = float(physics.air_extinction_per_m(elevation_m))
    station_hpa = physics.pressure_aloft_hpa(pressure_hpa, STANDARD_AIR_C, 0.0, elevation_m)
    humidity = physics.relative_humidity(air_c, dew_point_c)
    wet_bulb_c = float(physics.wet_bulb_c(air_c, humidity, station_hpa))
    shift_c = _wet_bulb_shift_c(here, wet_bulb_c)
    snow_share = float(physics.snow_share(wet_bulb_c + shift_c))
    rate_mm_h = _rate_mm_h(present, snow_share, report.visibility_m, air_per_m)
    falling_per_m = float(physics.precipitation_extinction_per_m(rate_mm_h, snow_share))

    showers = present.intensity > 0 and bool(here & {"TS", "SH", *_HAIL})
    steady = 0 if showers else present.intensity
    condensation_m = max(float(physics.condensation_level_m(air_c, dew_point_c)), 150.0)
    clues = GenusClues(
        local_hour=local_hour,
        pressure_hpa=pressure_hpa,
        condensation_m=condensation_m,
        steady=steady,
        showers=showers,
        thunder="TS" in here,
    )
    sky = guess_sky(_layers(report, present, condensation_m), clues)

    total_per_m = _extinction_per_m(report, here, pressure_hpa, falling_per_m)
    dry_air_per_m = max(total_per_m - air_per_m - falling_per_m, 0.0)
    is_shallow = here & {"FG", "BR", "BL", "DR"}
    haze_per_m = min(dry_air_per_m, _HAZE_OVER_FOG_PER_M if is_shallow else _THICKEST_HAZE_PER_M)
    under_cloud_m = sky.low.base_m if sky.low.cover else 0.0
    return Observation(
        report=report,
        air_c=air_c,
        dew_point_c=dew_point_c,
        mean_air_c=air_c - _daily_swing_c(local_hour, sky.low.cover, wind_mps),
        sea_level_pressure_hpa=pressure_hpa,
        wind_mps=wind_mps,
        wind_from_deg=_first(
            report.wind_from_deg, last.wind_from_deg if last else None, _USUAL_WIND_FROM_DEG
        ),
        turbulence_intensity=float(clamp(gust_share / GUST_SIGMAS, _STEADY_TURBULENCE, 1.0)),
        gust_turn_deg=0.5 * (report.wind_sector_deg or 0.0),
        haze_per_m=haze_per_m,
        fog_per_m=dry_air_per_m - haze_per_m,
        fog_depth_m=min(_CLEAR_SKY_FOG_DEPTH_M + under_cloud_m, _DEEPEST_FOG_M),
        rain_mm_h=0.0 if showers else rate_mm_h,
        snow_share=snow_share,
        blown_snow_mm_h=_blown_snow_mm_h(report.weather, dry_air_per_m),
        least_snow_mm=_BLOWABLE_SNOW_MM * any(map(_RAISED_SNOW.search, report.weather)),
        wet_bulb_shift_c=shift_c,
        sky=sky,
        convective_cloud=_convective_cloud(report, present, rate_mm_h if showers else 0.0),
    )


def _daily_swing_c(local_hour: float, cover: float, wind_mps: float) -> float:
    """Return the air's usual departure from the day's mean. Cloud and wind keep it small."""
    damping = (1.0 - 0.8 * cover) * (1.0 - 0.7 * float(smoothstep(2.0, 8.0, wind_mps)))
    return _CLEAR_SWING_C * damping * math.cos(math.tau * (local_hour - _WARMEST_HOUR) / 24.0)


def _first(*values: float | None) -> float:
    return next(value for value in values if value is not None)


def _present_weather(weather: tuple[str, ...]) -> _PresentWeather:
    here: set[str] = set()
    near: set[str] = set()
    intensity = 0
    for group in weather:
        letters = group.lstrip("+-")
        codes = {letters[at : at + 2] for at in range(0, len(letters), 2)}
        if "VC" in codes:
            near |= codes
            # Automatic stations write rain here with thunder nearby as one group.
            codes &= _FALLING if "TS" in codes else set()
        elif codes & {"BL", "DR"}:
            codes -= _FALLING  # it is raised from the ground
        elif codes & {"MI", "BC", "PR"}:
            codes = set()  # fog that leaves the station clear
        if codes & _FALLING:
            intensity = max(intensity, {"-": 1, "+": 3}.get(group[0], 2))
        here |= codes
    return _PresentWeather(here=here, near=near, intensity=intensity)


def _air_and_dew_point_c(
    report: Report, here: set[str], elevation_m: float, last: Observation | None
) -> tuple[float, float]:
    spread_c = last.air_c - last.dew_point_c if last else _USUAL_SPREAD_C
    if here & {"FG", "BR", *_FALLING}:
        spread_c = 0.0 if "FG" in here else 1.0
    usual_c = float(physics.air_aloft_c(STANDARD_AIR_C, 0.0, elevation_m))
    if here & {"FZ", *_SNOW}:
        usual_c = min(usual_c, -2.0)
    by_dew_c = None if report.dewpoint_c is None else report.dewpoint_c + spread_c
    air_c = _first(report.temp_c, by_dew_c, last.air_c if last else None, usual_c)
    return air_c, min(_first(report.dewpoint_c, air_c - spread_c), air_c)


def _wet_bulb_shift_c(here: set[str], wet_bulb_c: float) -> float:
    """Return the shift of the wet bulb that gives precipitation its reported phase.

    Snow turns to rain between 0 and 2 °C. The margins make the phase hold for 200 m of height.
    """
    if "PL" in here or (here & _SNOW and here & _LIQUID):
        return 1.0 - wet_bulb_c
    if here & _SNOW:
        return min(-1.5 - wet_bulb_c, 0.0)
    return max(3.5 - wet_bulb_c, 0.0) if here & _LIQUID else 0.0


def _rate_mm_h(
    present: _PresentWeather, snow_share: float, visibility_m: float | None, air_per_m: float
) -> float:
    """Return the usual rate for the intensity, or less where the visibility rules that out."""
    if not present.intensity:
        return 0.0
    falling = present.here & _FALLING
    rates_mm_h = _SNOW_MM_H if snow_share > 0.1 else _RAIN_MM_H
    if falling in ({"DZ"}, {"IC"}):
        rates_mm_h = _DRIZZLE_MM_H if "DZ" in falling else _CRYSTALS_MM_H
    most_per_m = physics.KOSCHMIEDER / visibility_m - air_per_m if visibility_m else math.inf
    return _rate_within(*rates_mm_h[present.intensity - 1], snow_share, most_per_m)


def _blown_snow_mm_h(weather: tuple[str, ...], dry_air_per_m: float) -> float:
    """Return the rate of a snowfall that would hide as much as the blowing snow does."""
    is_blowing = any("BLSN" in group and "VC" not in group for group in weather)
    return _rate_within(*_BLOWN_SNOW_MM_H, 1.0, dry_air_per_m) if is_blowing else 0.0


def _rate_within(
    least_mm_h: float, rate_mm_h: float, snow_share: float, most_per_m: float
) -> float:
    """Return a rate, lowered until its extinction is within `most_per_m` or it is the least."""
    while (
        rate_mm_h > least_mm_h
        and physics.precipitation_extinction_per_m(rate_mm_h, snow_share) > most_per_m
    ):
        rate_mm_h *= 0.9
    return max(rate_mm_h, least_mm_h)


def _extinction_per_m(
    report: Report, here: set[str], pressure_hpa: float, falling_per_m: float
) -> float:
    """Return the total extinction coefficient at the ground."""
    reported_per_m = math.inf
    if report.visibility_m is not None:
        reported_per_m = physics.KOSCHMIEDER / max(report.visibility_m, _LEAST_VISIBILITY_M)
        if not report.visibility_is_floor:
            return reported_per_m
    usual_m = next((m for hpa, m in _CLEAR_VISIBILITY_M if pressure_hpa < hpa), _CLEAREST_M)
    usual_m = min(_VISIBILITY_IN_M.get(code, usual_m) for code in {"", *here})
    return min(physics.KOSCHMIEDER / usual_m + falling_per_m, reported_per_m)


def _layers(
    report: Report, present: _PresentWeather, condenses_m: float
) -> list[tuple[str, float]]:
    """Return each cloud layer's amount and base, with a guess at those that are missing."""
    layers = [
        (amount, max(_first(base_m, 60.0 if amount == "VV" else condenses_m), _LOWEST_BASE_M))
        for amount, base_m in report.layers
    ]
    if not layers and present.intensity:
        return [("BKN", condenses_m)]
    if not layers and (report.towers or not report.sky_is_reported):
        return [("FEW", max(condenses_m, 600.0))]
    return layers


def _convective_cloud(
    report: Report, present: _PresentWeather, shower_mm_h: float
) -> ConvectiveCloud | None:
    here, near, _ = present
    thunder, hail = "TS" in here | near, bool(here & _HAIL)
    is_cumulonimbus = thunder or hail or report.towers == "CB"
    if shower_mm_h:
        return ConvectiveCloud(
            distance_m=0.0,
            is_cumulonimbus=is_cumulonimbus,
            thunder=thunder,
            rain_mm_h=shower_mm_h,
            hail=hail,
        )
    rain_mm_h = _RAIN_MM_H[2 if is_cumulonimbus else 1][1]
    if thunder or "SH" in near:
        return ConvectiveCloud(
            distance_m=8000.0 if "TS" in here else 13_000.0,
            is_cumulonimbus=is_cumulonimbus,
            thunder=thunder,
            rain_mm_h=rain_mm_h,
            hail=hail,
        )
    if report.towers:
        return ConvectiveCloud(
            distance_m=20_000.0,
            is_cumulonimbus=is_cumulonimbus,
            thunder=False,
            rain_mm_h=rain_mm_h * is_cumulonimbus,
            hail=hail,
        )
    return None
