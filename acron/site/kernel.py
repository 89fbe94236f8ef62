"""The site model's one kernel: from forcing and memory to a report, for any number of times."""

import math

import numpy as np
from numpy.typing import NDArray

from acron import physics
from acron.core.arrays import Record, Records
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import fast_lean_kernel, formula
from acron.core.units import DAY_S, HOUR_S
from acron.physics.precipitation import ALL_SNOW_C, NO_SNOW_C
from acron.physics.radiation import clear_sky_ghi_by_sine, overlay
from acron.physics.wind import GUST_SIGMAS
from acron.site import fog, noise
from acron.site.angles import bearing_deg, wrapped_deg
from acron.site.forcing import QUARTER_S
from acron.site.forcing_series import KNOTS_A_DAY, stratiform_share
from acron.site.prognostic import carry, eased, faded
from acron.site.state import REPORT, STATE
from acron.site.thermal_cover import cover_of_area, heated_share
from acron.site.water import water_shares
from acron.storms.cell import fill_stage
from acron.storms.surface import (
    Below,
    below_cells,
    rain_cooled,
    rain_darkness,
    soaking,
    storm_dimming,
)

_DECK_GATHERS_S = 5400.0  # before a long rain, and it clears as slowly
_FIXED_FOG_DEPTH_M = 300.0
_EVAPORATING_MM_H_PER_M2 = 1.5e-6
_STEEPEST_SATURATION_HPA_PER_C = 0.51  # up to `NO_SNOW_C`
_LEAST_PSYCHROMETRIC_PER_C = 6.2e-4  # times the pressure
STATE_WORDS, _REPORT_WORDS = STATE.itemsize // 8, REPORT.itemsize // 8
_HAIL_COUNTS = 0.1  # the share from which what falls is called hail


@formula
def _knot_before(days: Records, clock_s: float) -> tuple[int, float]:
    """The row of the last knot at or before a time, and how far that is toward the next."""
    knot = math.floor(clock_s) // int(QUARTER_S)  # whole numbers: a knot's own time is never early
    return knot - days[0].index * KNOTS_A_DAY, (clock_s - knot * QUARTER_S) / QUARTER_S


@formula
def _clock(report: Record, place: Record, day: Record) -> None:
    report.sim_s = report.clock_s - place.start_s
    report.day_index = day.index
    report.day_of_year = day.day_of_year
    report.local_hour = (report.clock_s - day.index * DAY_S) / HOUR_S
    report.sunrise_h, report.sunset_h = day.sunrise_h, day.sunset_h
    report.day_low_c, report.day_high_c = day.low_c, day.high_c


@formula
def _sun(report: Record, knots: Records, row: int, share: float) -> None:
    """Follow the sun on Lagrange's cubic through four knots: within 0.0001° of its circle."""
    before, after, beyond = share + 1.0, share - 1.0, share - 2.0
    weights = (
        -share * after * beyond,
        3.0 * before * after * beyond,
        -3.0 * before * share * beyond,
        before * share * after,
    )
    east = north = up = 0.0  # six times too long, which the angles do not mind
    for at in range(4):
        knot = knots[row - 1 + at]
        east += weights[at] * knot.sun_east
        north += weights[at] * knot.sun_north
        up += weights[at] * knot.sun_up
    report.sun_elevation_deg = bearing_deg(up, math.sqrt(east**2 + north**2))
    report.sun_azimuth_deg = wrapped_deg(bearing_deg(east, north))
    report.clear_ghi_wm2 = clear_sky_ghi_by_sine(up / 6.0) if up > 0.0 else 0.0


@formula
def _deck_rain(
    report: Record,
    memory: Record,
    place: Record,
    course_mm_h: float,
    course_closure: float,
    spread_c: float,
) -> None:
    """Fill in the rain that falls everywhere, and its cloud."""
    since_s = report.clock_s - memory.command_s
    report.plan_share = faded(memory.plan_share, since_s, place.rain_fade_s)
    plan_mm_h = gloom_mm_h = place.steady_rain_mm_h + course_mm_h
    closure = 1.0 if place.steady_rain_mm_h > 0.0 else 0.0
    if place.deck_total_mm > 0.0:
        mean_mm_h = place.deck_total_mm * HOUR_S / place.rain_window_s
        progress = (report.clock_s - place.rain_start_s) / place.rain_window_s
        if 0.0 < progress < 1.0:
            plan_mm_h += mean_mm_h * physics.rain_plan_intensity(progress)
        outside_s = (abs(progress - 0.5) - 0.5) * place.rain_window_s
        closure = overlay(closure, 1.0 - smoothstep(0.0, _DECK_GATHERS_S, outside_s))
        gloom_mm_h += mean_mm_h
    manual_mm_h = faded(memory.manual_mm_h, since_s, place.rain_fade_s)
    report.deck_rain_mm_h = manual_mm_h + plan_mm_h * report.plan_share
    # A course's air is already that of its own rain.
    own_mm_h = manual_mm_h + (plan_mm_h - course_mm_h) * report.plan_share
    memory.soaking_goal = soaking(own_mm_h, spread_c) if own_mm_h > 0.0 else 0.0
    own_closure = overlay(eased(memory.manual_closure, since_s), closure)
    report.deck_closure = overlay(own_closure, course_closure)
    darkness = overlay(closure, course_closure) * rain_darkness(gloom_mm_h * report.plan_share)
    report.deck_darkness = overlay(eased(memory.manual_darkness, since_s), darkness)


@formula
def _cells(report: Record, memory: Record, place: Record, cells: Records, stages: Records) -> Below:
    """Bring the cells up to now, and add what they do at the site."""
    # Rain loses water by the length of its fall and the dryness of the air, for which the
    # condensation level stands.
    fall_m = memory.cloud_base_m if place.base_follows else place.base_above_m
    dryness_m = memory.cloud_base_m * (1.0 - memory.soaking)
    memory.evaporating_mm_h = _EVAPORATING_MM_H_PER_M2 * max(fall_m, 0.0) * dryness_m
    for index in range(cells.size):
        fill_stage(stages[index], cells[index], report.clock_s, memory.evaporating_mm_h)
    return add_cells(report, cells, stages)


@formula
def add_cells(report: Record, cells: Records, stages: Records) -> Below:
    """Add what the cells do at the site to the deck's rain and darkness."""
    below = below_cells(cells, stages, report, 0.0, 0.0)
    report.rain_mm_h = report.deck_rain_mm_h + below.rain_mm_h
    report.hail_share = below.hail_mm_h / report.rain_mm_h if below.hail_mm_h > 0.0 else 0.0
    report.storm_darkness = overlay(report.deck_darkness, below.darkness)
    return below


@formula
def _what_falls(
    report: Record, memory: Record, air_c: float, dew_c: float, humidity: float, may_fall: bool
) -> None:
    """Fill in how frozen it is. Evaporation keeps the wet bulb, so this holds under cells too."""
    # The wet bulb costs as much as all the rest. A close lower bound serves while nothing falls,
    # and where the answer is plain.
    lift = _LEAST_PSYCHROMETRIC_PER_C * report.pressure_hpa / _STEEPEST_SATURATION_HPA_PER_C
    wet_c = (dew_c + lift * air_c) / (1.0 + lift)
    shift_c = report.wet_bulb_shift_c
    if may_fall and air_c + shift_c > ALL_SNOW_C and wet_c + shift_c < NO_SNOW_C:
        wet_c = physics.wet_bulb_c(air_c, humidity, report.pressure_hpa)
    report.snow_share = memory.snow_share = physics.snow_share(wet_c + shift_c)


@formula
def _cloud(
    report: Record, memory: Record, place: Record, last: Record, coming: Record, share: float
) -> float:
    """Fill in the low deck and the open land's cover. Return the cover of all low cloud."""
    cover, warmth = mix(last.cover, coming.cover, share), mix(last.warmth, coming.warmth, share)
    report.deck_stratiform = stratiform_share(cover)
    if place.layer_only:
        cover = mix(last.layer_cover, coming.layer_cover, share)
    elif place.cover_varies:
        convection = 0.4 * min(cover, 0.25) * warmth * warmth * (1.0 - report.deck_stratiform)
        wander = noise.between_knots(memory.knots, noise.COVER, report.clock_s)
        cover = clamp(cover + convection + 0.15 * cover * (1.0 - cover) * wander, 0.0, 1.0)
    cover = report.deck_cover = overlay(cover, report.deck_closure)
    sheet_cover = mix(last.sheet_cover, coming.sheet_cover, share)
    area = mix(last.thermal_area, coming.thermal_area, share)
    if area > 0.0:
        area *= heated_share(cover, sheet_cover, water_shares(memory.water)[2])
        cover = overlay(cover, cover_of_area(area))
    report.open_cover = overlay(cover, sheet_cover)
    return float(cover)


@formula
def _wind(
    report: Record, memory: Record, place: Record, last: Record, coming: Record, share: float
) -> None:
    """Fill in the wind of the open land and the gusts."""
    memory.steering_east_mps = mix(last.steering_east_mps, coming.steering_east_mps, share)
    memory.steering_north_mps = mix(last.steering_north_mps, coming.steering_north_mps, share)
    report.hemisphere = place.hemisphere
    turn_deg = wrapped_deg(coming.wind_from_deg - last.wind_from_deg + 180.0) - 180.0
    from_deg = last.wind_from_deg + turn_deg * share

    mixing = smoothstep(0.0, 25.0, report.sun_elevation_deg)
    stirred = mix(mix(last.night_wind_share, coming.night_wind_share, share), 1.0, mixing)
    report.open_wind_mps = mix(last.wind_mps, coming.wind_mps, share) * stirred
    report.turbulence_intensity = mix(last.turbulence_intensity, coming.turbulence_intensity, share)
    lull = noise.between_knots(memory.knots, noise.WIND, report.clock_s)
    swing = 0.64 * lull + 0.8 * noise.gust(place.gust_key, report.clock_s)
    report.gustiness = max(1.0 + report.turbulence_intensity * swing, 0.0)
    veer = noise.between_knots(memory.knots, noise.VEER, report.clock_s)
    report.open_wind_from_deg = wrapped_deg(from_deg + 45.0 * report.turbulence_intensity * veer)


@formula
def _wind_at_site(report: Record, place: Record, below: Below) -> None:
    """Add the cells' outflow to the wind of the open land."""
    mean_mps, report.wind_from_deg = report.open_wind_mps, report.open_wind_from_deg
    if below.outflow_east_mps != 0.0 or below.outflow_north_mps != 0.0:
        east_mps, north_mps = physics.wind_vector(mean_mps, report.wind_from_deg)
        east_mps, north_mps = east_mps + below.outflow_east_mps, north_mps + below.outflow_north_mps
        mean_mps = math.hypot(east_mps, north_mps)
        report.wind_from_deg = wrapped_deg(bearing_deg(-east_mps, -north_mps))
    report.wind_mps = mean_mps * report.gustiness
    report.gust_mps = max(
        mean_mps * (1.0 + GUST_SIGMAS * report.turbulence_intensity), report.wind_mps
    )
    report.wind_crop_mps = report.wind_mps * place.crop_wind_ratio


@formula
def _murk(
    report: Record, memory: Record, place: Record, last: Record, coming: Record, share: float
) -> None:
    """Fill in the fog: the one that was seen, with its haze, or the site's own."""
    report.blown_snow_mm_h = mix(last.blown_snow_mm_h, coming.blown_snow_mm_h, share)
    if place.observed:
        report.haze_per_m = mix(last.haze_per_m, coming.haze_per_m, share)
        report.fog_per_m = mix(last.fog_per_m, coming.fog_per_m, share)
        if place.has_tiles:
            report.fog_per_m = fog.undispersed_per_m(
                report.fog_per_m, report.open_wind_mps, report.open_cover
            )
        report.fogginess = fog.fogginess_of(report.fog_per_m)
        report.fog_depth_m = mix(last.fog_depth_m, coming.fog_depth_m, share)
    else:
        report.fog_per_m = fog.fog_extinction_per_m(memory.fogginess)
        report.fogginess = memory.fogginess
        report.fog_depth_m = fog.fog_depth_m(memory.fogginess)


@formula
def _visibility(report: Record, place: Record) -> None:
    others_per_m = place.air_per_m
    if report.rain_mm_h > 0.0 and report.snow_share == 0.0:
        others_per_m += physics.rain_extinction_per_m(report.rain_mm_h)
    elif report.rain_mm_h > 0.0:
        others_per_m += physics.precipitation_extinction_per_m(report.rain_mm_h, report.snow_share)
    if place.fixed_visibility_m > 0.0:
        spare_per_m = max(physics.KOSCHMIEDER / place.fixed_visibility_m - others_per_m, 0.0)
        report.haze_per_m = min(report.haze_per_m, spare_per_m)
        report.fog_per_m = spare_per_m - report.haze_per_m
        report.fogginess = fog.fogginess_of(report.fog_per_m)
        report.fog_depth_m = _FIXED_FOG_DEPTH_M
        report.visibility_m = place.fixed_visibility_m
    else:
        total_per_m = others_per_m + report.haze_per_m + report.fog_per_m
        report.visibility_m = physics.visibility_m(total_per_m)


@formula
def _energy(
    report: Record, cover: float, darkness: float, air_c: float, dew_point_c: float
) -> tuple[float, float, float]:
    """The sky's transmission, the net radiation and the potential evaporation."""
    transmission = physics.cloud_transmission(cover) * storm_dimming(darkness)
    ghi_wm2 = report.clear_ghi_wm2 * transmission
    net_wm2 = physics.net_radiation_wm2(ghi_wm2, air_c, dew_point_c, cover)
    if net_wm2 <= 0.0:
        return transmission, net_wm2, 0.0
    return transmission, net_wm2, physics.priestley_taylor_mm_h(net_wm2, air_c, report.pressure_hpa)


@formula
def _surface(
    report: Record, memory: Record, place: Record, shade: float, humidity: float, wet: bool
) -> None:
    """Fill in the energy at the ground, from the cells' shade and the open land's humidity.

    Drying is worked out only if some place may be `wet`.
    """
    air_c, cover = report.open_air_c, report.open_cover
    transmission, net_wm2, potential_mm_h = _energy(
        report, cover, report.deck_darkness, air_c, report.open_dew_point_c
    )
    # One rate of drying and one of melting, for the whole land, keep a cell's track a simple field.
    memory.melt_mm_h = physics.snow_melt_mm_h(air_c, report.clear_ghi_wm2 * transmission)
    memory.drying_mm_h = 0.0
    if wet and report.deck_rain_mm_h == 0.0:
        low_wind_mps = report.open_wind_mps * place.screen_wind_ratio
        by_wind_mm_h = physics.wind_drying_mm_h(air_c, humidity, low_wind_mps, report.pressure_hpa)
        memory.drying_mm_h = max(potential_mm_h, by_wind_mm_h)
    if shade > 0.0 or report.air_c < air_c:
        transmission, net_wm2, potential_mm_h = _energy(
            report, overlay(cover, shade), report.storm_darkness, report.air_c, report.dew_point_c
        )
    report.cloud_transmission = transmission
    report.ghi_wm2 = report.clear_ghi_wm2 * transmission
    report.net_radiation_wm2 = net_wm2
    report.evaporation_mm_h = 0.0 if report.rain_mm_h > 0.0 else potential_mm_h
    memory.evaporation_mm_h = report.evaporation_mm_h
    name_precipitation(report)


@formula
def name_precipitation(report: Record) -> None:
    report.precipitation = 0
    if report.hail_share > _HAIL_COUNTS:
        report.precipitation = 4
    elif report.rain_mm_h > 0.0:
        report.precipitation = 1 + (report.snow_share > 0.1) + (report.snow_share > 0.9)


@formula
def report_stores(report: Record, memory: Record, place: Record) -> None:
    report.rain_total_mm = memory.rain_mm
    report.rain_planned_mm = place.rain_planned_mm
    report.surface_film_mm, report.lying_snow_mm = memory.water[0], memory.water[2]
    report.surface_wetness, report.puddles, report.snow_cover = water_shares(memory.water)
    report.soil_water_mm = memory.soil_water_mm
    report.cloud_base_m = memory.cloud_base_m
    report.steering_east_mps = memory.steering_east_mps
    report.steering_north_mps = memory.steering_north_mps
    report.run_east_m, report.run_north_m = memory.run_east_m, memory.run_north_m
    report.open_film_mm, report.open_puddle_mm, report.open_snow_mm = memory.open_water


@formula
def _evaluate(
    report: Record,
    memory: Record,
    place: Record,
    days: Records,
    knots: Records,
    cells: Records,
    stages: Records,
) -> None:
    """Report the weather at the memory's time, and leave in it the rates to hold from there."""
    clock_s = report.clock_s = memory.clock_s
    row, share = _knot_before(days, clock_s)
    last, coming = knots[row], knots[row + 1]

    air_c = mix(last.air_c, coming.air_c, share)
    wanders = 0.0 if place.observed else 1.0
    air_c += wanders * 0.3 * noise.between_knots(memory.knots, noise.AIR, clock_s)
    dew_c = mix(last.dew_point_c, coming.dew_point_c, share)
    dew_c += wanders * 0.25 * noise.between_knots(memory.knots, noise.DEW, clock_s)
    dew_c = min(dew_c, air_c)
    dry_spread_c = air_c - dew_c
    air_c, dew_c = rain_cooled(air_c, dew_c, memory.soaking)
    humidity = physics.relative_humidity(air_c, dew_c)
    report.pressure_hpa = mix(last.pressure_hpa, coming.pressure_hpa, share)
    report.mean_air_c = mix(last.mean_air_c, coming.mean_air_c, share)

    _clock(report, place, days[row // KNOTS_A_DAY])
    _sun(report, knots, row, share)
    rain_mm_h = mix(last.rain_mm_h, coming.rain_mm_h, share)
    _deck_rain(
        report, memory, place, rain_mm_h, mix(last.closure, coming.closure, share), dry_spread_c
    )
    low_cover = _cloud(report, memory, place, last, coming, share)
    _wind(report, memory, place, last, coming, share)

    memory.base_goal_m = clamp(physics.condensation_level_m(air_c, dew_c), 600.0, 3000.0)
    memory.fog_goal = place.fog_forms * fog.radiation_fogginess(
        humidity, report.open_wind_mps, report.open_cover, report.sun_elevation_deg
    )
    may_fall = cells.size > 0 or report.deck_closure > 0.0 or report.deck_rain_mm_h > 0.0
    report.wet_bulb_shift_c = mix(last.wet_bulb_shift_c, coming.wet_bulb_shift_c, share)
    _what_falls(report, memory, air_c, dew_c, humidity, may_fall)
    unmelted = physics.hail_survival(mix(last.freezing_above_m, coming.freezing_above_m, share))
    report.hail_survival = unmelted * (1.0 - report.snow_share)

    below = _cells(report, memory, place, cells, stages)
    upper_cover = mix(last.upper_cover, coming.upper_cover, share)
    report.cloud_cover = overlay(overlay(low_cover, upper_cover), below.shade)
    _wind_at_site(report, place, below)
    report.haze_per_m = place.dry_haze_per_m * physics.haze_growth(humidity)
    _murk(report, memory, place, last, coming, share)
    _visibility(report, place)

    # Fog is saturated. This comes after its goal is set, or fog would feed itself.
    report.open_air_c = air_c
    saturation = 0.0 if place.observed else fog.fog_saturation(report.fogginess)
    report.open_dew_point_c = mix(dew_c, air_c, saturation)
    report.air_c, report.dew_point_c = rain_cooled(air_c, report.open_dew_point_c, below.chill)
    report.relative_humidity = humidity
    if saturation > 0.0 or below.chill > 0.0:
        report.relative_humidity = physics.relative_humidity(report.air_c, report.dew_point_c)
    may_be_wet = cells.size > 0 or memory.open_water[0] > 0.0 or memory.open_water[1] > 0.0
    _surface(report, memory, place, below.shade, mix(humidity, 1.0, saturation), may_be_wet)
    report_stores(report, memory, place)


@fast_lean_kernel
def run(
    places: Records,
    days: Records,
    knots: Records,
    cells: Records,
    memories: Records,
    anchors_s: NDArray[np.float64],
    looks_s: NDArray[np.float64],
    reports: Records,
    seen: NDArray[np.int64],
    stages: Records,
) -> None:
    """Go through two rising lists of times together. No gap between anchors may span a tick.

    An anchor moves the first of two memories on, and fills its own row of `reports` if there is
    one before the last. A look works on a copy in the second, and in the last row, and so leaves no
    trace. The `STATE` fields of its report go, as words, to its row of `seen`. `stages` is left as
    the cells are at the last time.
    """
    place, spare = places[0], reports.size - 1
    words = reports.view(np.int64)
    anchor = look = 0
    while anchor < anchors_s.size or look < looks_s.size:
        if look == looks_s.size or (anchor < anchors_s.size and anchors_s[anchor] <= looks_s[look]):
            clock_s, memory, at = anchors_s[anchor], memories[0], min(anchor, spare)
            anchor += 1
        else:
            memories[1] = memories[0]
            clock_s, memory, at = looks_s[look], memories[1], spare

        row, share = _knot_before(days, 0.5 * (memory.clock_s + clock_s))
        course_mm_h = mix(knots[row].rain_mm_h, knots[row + 1].rain_mm_h, share)
        least_snow_mm = mix(knots[row].least_snow_mm, knots[row + 1].least_snow_mm, share)
        reports[at].spell_least_snow_mm = least_snow_mm
        carry(reports[at], memory, place, cells, course_mm_h, clock_s)
        while memory.knot * noise.KNOT_S <= clock_s:
            memory.knot += 1
            noise.next_knot(memory.knots, place.noise_key, memory.knot)
        _evaluate(reports[at], memory, place, days, knots, cells, stages)

        if look < looks_s.size and looks_s[look] == clock_s:
            for word in range(STATE_WORDS):
                seen[look, word] = words[at * _REPORT_WORDS + word]
            look += 1
