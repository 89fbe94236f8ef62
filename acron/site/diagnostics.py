"""The site's diagnostic variables, computed from the forcing and the prognostic state."""

import math

import numpy as np

from acron import physics
from acron.core.arrays import Record, Records
from acron.core.interpolation import clamp, mix, smoothstep
from acron.core.jit.kernels import formula
from acron.core.units import DAY_S, HOUR_S
from acron.physics.precipitation import ALL_SNOW_C, NO_SNOW_C
from acron.physics.radiation import clear_sky_ghi_by_sine, random_overlap
from acron.physics.wind import GUST_SIGMAS, from_deg
from acron.site import fog, noise
from acron.site.forcing import QUARTER_S
from acron.site.forcing_series import KNOTS_A_DAY, stratiform_share
from acron.site.prognostic import linear_ramp, smooth_ramp
from acron.site.thermal_cover import cover_of_area, heated_share
from acron.site.water import water_shares
from acron.storms.cell import fill_cell_state
from acron.storms.surface import (
    CellSurfaceEffects,
    cell_surface_effects,
    rain_cooled,
    rain_darkness,
    rain_saturation,
    storm_dimming,
)

_DECK_GATHERS_S = 5400.0  # before a long rain, and it clears as slowly
_FIXED_FOG_DEPTH_M = 300.0
_EVAPORATING_MM_H_PER_M2 = 1.5e-6
_STEEPEST_SATURATION_HPA_PER_C = 0.51  # up to `NO_SNOW_C`
_LEAST_PSYCHROMETRIC_PER_C = 6.2e-4  # times the pressure
_LEAST_HAIL_SHARE = 0.1  # the share from which what falls is called hail


@formula
def _wrapped_deg(angle_deg: float) -> float:
    return float(angle_deg - 360.0 * np.floor(angle_deg / 360.0))  # `%` is several times slower


@formula
def knot_before(days: Records, clock_s: float) -> tuple[int, float]:
    """Return the row of the last knot at or before a time, and the fraction toward the next."""
    knot = math.floor(clock_s) // int(QUARTER_S)  # whole numbers: a knot's own time is never early
    return knot - days[0].index * KNOTS_A_DAY, (clock_s - knot * QUARTER_S) / QUARTER_S


@formula
def _clock(diagnostics: Record, params: Record, day: Record) -> None:
    diagnostics.sim_s = diagnostics.clock_s - params.start_s
    diagnostics.day_index = day.index
    diagnostics.day_of_year = day.day_of_year
    diagnostics.local_hour = (diagnostics.clock_s - day.index * DAY_S) / HOUR_S
    diagnostics.sunrise_h, diagnostics.sunset_h = day.sunrise_h, day.sunset_h
    diagnostics.day_low_c, diagnostics.day_high_c = day.low_c, day.high_c


@formula
def _sun(diagnostics: Record, knots: Records, row: int, share: float) -> None:
    """Interpolate the sun on Lagrange's cubic through four knots: within 0.0001° of its circle."""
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
    diagnostics.sun_elevation_deg = math.degrees(math.atan2(up, math.sqrt(east**2 + north**2)))
    diagnostics.sun_azimuth_deg = _wrapped_deg(math.degrees(math.atan2(east, north)))
    diagnostics.clear_ghi_wm2 = clear_sky_ghi_by_sine(up / 6.0) if up > 0.0 else 0.0


@formula
def _deck_rain(
    diagnostics: Record,
    prognostic: Record,
    params: Record,
    series_mm_h: float,
    series_deck_cover: float,
    spread_c: float,
) -> None:
    """Fill in the stratiform rain, and the cover and darkness of its deck."""
    since_s = diagnostics.clock_s - prognostic.command_s
    diagnostics.plan_share = linear_ramp(prognostic.plan_share, since_s, params.rain_fade_s)
    plan_mm_h = darkening_mm_h = params.steady_rain_mm_h + series_mm_h
    rain_deck_cover = 1.0 if params.steady_rain_mm_h > 0.0 else 0.0
    if params.deck_total_mm > 0.0:
        mean_mm_h = params.deck_total_mm * HOUR_S / params.rain_window_s
        progress = (diagnostics.clock_s - params.rain_start_s) / params.rain_window_s
        if 0.0 < progress < 1.0:
            plan_mm_h += mean_mm_h * physics.rain_plan_intensity(progress)
        outside_s = (abs(progress - 0.5) - 0.5) * params.rain_window_s
        rain_deck_cover = random_overlap(
            rain_deck_cover, 1.0 - smoothstep(0.0, _DECK_GATHERS_S, outside_s)
        )
        darkening_mm_h += mean_mm_h
    manual_mm_h = linear_ramp(prognostic.manual_mm_h, since_s, params.rain_fade_s)
    diagnostics.deck_rain_mm_h = manual_mm_h + plan_mm_h * diagnostics.plan_share
    # The forcing's air already includes the effect of the forcing's rain.
    own_mm_h = manual_mm_h + (plan_mm_h - series_mm_h) * diagnostics.plan_share
    prognostic.rain_saturation_goal = rain_saturation(own_mm_h, spread_c) if own_mm_h > 0.0 else 0.0
    own_deck_cover = random_overlap(
        smooth_ramp(prognostic.manual_deck_cover, since_s), rain_deck_cover
    )
    diagnostics.rain_deck_cover = random_overlap(own_deck_cover, series_deck_cover)
    diagnostics.uniform_rain_mm_h = own_mm_h if params.has_skies else diagnostics.deck_rain_mm_h
    diagnostics.uniform_deck_cover = (
        own_deck_cover if params.has_skies else diagnostics.rain_deck_cover
    )
    darkness = random_overlap(rain_deck_cover, series_deck_cover) * rain_darkness(
        darkening_mm_h * diagnostics.plan_share
    )
    diagnostics.deck_darkness = random_overlap(
        smooth_ramp(prognostic.manual_darkness, since_s), darkness
    )


@formula
def _cells(
    diagnostics: Record, prognostic: Record, params: Record, cells: Records, cell_states: Records
) -> CellSurfaceEffects:
    """Update the storm cells' states to now, and add their effects at the site."""
    # Rain loses water by the length of its fall and the dryness of the air, for which the
    # condensation level stands.
    fall_m = prognostic.cloud_base_m if params.base_follows else params.base_above_m
    dryness_m = prognostic.cloud_base_m * (1.0 - prognostic.rain_saturation)
    prognostic.evaporating_mm_h = _EVAPORATING_MM_H_PER_M2 * max(fall_m, 0.0) * dryness_m
    for index in range(cells.size):
        fill_cell_state(
            cell_states[index], cells[index], diagnostics.clock_s, prognostic.evaporating_mm_h
        )
    return add_cells(diagnostics, cells, cell_states)


@formula
def add_cells(diagnostics: Record, cells: Records, cell_states: Records) -> CellSurfaceEffects:
    """Add the storm cells' rain and darkness at the site to the deck's."""
    cell_effects = cell_surface_effects(cells, cell_states, diagnostics, 0.0, 0.0)
    diagnostics.rain_mm_h = diagnostics.deck_rain_mm_h + cell_effects.rain_mm_h
    diagnostics.hail_share = (
        cell_effects.hail_mm_h / diagnostics.rain_mm_h if cell_effects.hail_mm_h > 0.0 else 0.0
    )
    diagnostics.storm_darkness = random_overlap(diagnostics.deck_darkness, cell_effects.darkness)
    return cell_effects


@formula
def _precipitation_phase(
    diagnostics: Record,
    prognostic: Record,
    air_c: float,
    dew_c: float,
    humidity: float,
    may_fall: bool,
) -> None:
    """Fill in the share of snow. Evaporation conserves the wet bulb, so it holds under cells."""
    # The wet bulb costs as much as all the rest. A close lower bound serves while nothing falls,
    # and where the phase is not in doubt.
    lift = _LEAST_PSYCHROMETRIC_PER_C * diagnostics.pressure_hpa / _STEEPEST_SATURATION_HPA_PER_C
    wet_c = (dew_c + lift * air_c) / (1.0 + lift)
    shift_c = diagnostics.wet_bulb_shift_c
    if may_fall and air_c + shift_c > ALL_SNOW_C and wet_c + shift_c < NO_SNOW_C:
        wet_c = physics.wet_bulb_c(air_c, humidity, diagnostics.pressure_hpa)
    diagnostics.snow_share = prognostic.snow_share = physics.snow_share(wet_c + shift_c)


@formula
def _cloud(
    diagnostics: Record,
    prognostic: Record,
    params: Record,
    last: Record,
    coming: Record,
    share: float,
) -> float:
    """Fill in the low deck and the ambient cover. Return the cover of all low cloud."""
    cover, warmth = mix(last.cover, coming.cover, share), mix(last.warmth, coming.warmth, share)
    diagnostics.deck_stratiform = stratiform_share(cover)
    if params.layer_only:
        cover = mix(last.layer_cover, coming.layer_cover, share)
    elif params.cover_varies:
        convection = 0.4 * min(cover, 0.25) * warmth * warmth * (1.0 - diagnostics.deck_stratiform)
        cover_noise = noise.between_knots(prognostic.knots, noise.COVER, diagnostics.clock_s)
        cover = clamp(cover + convection + 0.15 * cover * (1.0 - cover) * cover_noise, 0.0, 1.0)
    cover = diagnostics.deck_cover = random_overlap(cover, diagnostics.rain_deck_cover)
    sheet_cover = mix(last.sheet_cover, coming.sheet_cover, share)
    area = mix(last.thermal_area, coming.thermal_area, share)
    if area > 0.0:
        area *= heated_share(cover, sheet_cover, water_shares(prognostic.water)[2])
        cover = random_overlap(cover, cover_of_area(area))
    diagnostics.ambient_cover = random_overlap(cover, sheet_cover)
    return float(cover)


@formula
def _wind(
    diagnostics: Record,
    prognostic: Record,
    params: Record,
    last: Record,
    coming: Record,
    share: float,
) -> None:
    """Fill in the ambient wind and the gusts."""
    prognostic.steering_east_mps = mix(last.steering_east_mps, coming.steering_east_mps, share)
    prognostic.steering_north_mps = mix(last.steering_north_mps, coming.steering_north_mps, share)
    diagnostics.hemisphere = params.hemisphere
    turn_deg = _wrapped_deg(coming.wind_from_deg - last.wind_from_deg + 180.0) - 180.0
    mean_from_deg = last.wind_from_deg + turn_deg * share

    mixing = smoothstep(0.0, 25.0, diagnostics.sun_elevation_deg)
    stirred = mix(mix(last.night_wind_share, coming.night_wind_share, share), 1.0, mixing)
    diagnostics.ambient_wind_mps = mix(last.wind_mps, coming.wind_mps, share) * stirred
    diagnostics.turbulence_intensity = mix(
        last.turbulence_intensity, coming.turbulence_intensity, share
    )
    slow_noise = noise.between_knots(prognostic.knots, noise.WIND, diagnostics.clock_s)
    swing = 0.64 * slow_noise + 0.8 * noise.gust(params.gust_key, diagnostics.clock_s)
    diagnostics.gustiness = max(1.0 + diagnostics.turbulence_intensity * swing, 0.0)
    veer = noise.between_knots(prognostic.knots, noise.VEER, diagnostics.clock_s)
    diagnostics.ambient_wind_from_deg = _wrapped_deg(
        mean_from_deg + 45.0 * diagnostics.turbulence_intensity * veer
    )


@formula
def _wind_at_site(diagnostics: Record, params: Record, cell_effects: CellSurfaceEffects) -> None:
    """Add the storm cells' outflow to the ambient wind."""
    mean_mps = diagnostics.ambient_wind_mps
    diagnostics.wind_from_deg = diagnostics.ambient_wind_from_deg
    if cell_effects.outflow_east_mps != 0.0 or cell_effects.outflow_north_mps != 0.0:
        east_mps, north_mps = physics.wind_vector(mean_mps, diagnostics.wind_from_deg)
        east_mps += cell_effects.outflow_east_mps
        north_mps += cell_effects.outflow_north_mps
        mean_mps = math.hypot(east_mps, north_mps)
        diagnostics.wind_from_deg = from_deg(complex(east_mps, north_mps))
    diagnostics.wind_mps = mean_mps * diagnostics.gustiness
    diagnostics.gust_mps = max(
        mean_mps * (1.0 + GUST_SIGMAS * diagnostics.turbulence_intensity), diagnostics.wind_mps
    )
    diagnostics.wind_crop_mps = diagnostics.wind_mps * params.crop_wind_ratio


@formula
def _haze_and_fog(
    diagnostics: Record,
    prognostic: Record,
    params: Record,
    last: Record,
    coming: Record,
    share: float,
) -> None:
    """Fill in the fog: the observed one with its haze, or else the model's own."""
    diagnostics.blown_snow_mm_h = mix(last.blown_snow_mm_h, coming.blown_snow_mm_h, share)
    if params.observed:
        diagnostics.haze_per_m = mix(last.haze_per_m, coming.haze_per_m, share)
        diagnostics.fog_per_m = mix(last.fog_per_m, coming.fog_per_m, share)
        if params.has_radiation_fog:
            diagnostics.fog_per_m = fog.undispersed_per_m(
                diagnostics.fog_per_m, diagnostics.ambient_wind_mps, diagnostics.ambient_cover
            )
        diagnostics.fogginess = fog.fogginess_of(diagnostics.fog_per_m)
        diagnostics.fog_depth_m = mix(last.fog_depth_m, coming.fog_depth_m, share)
    else:
        diagnostics.fog_per_m = fog.fog_extinction_per_m(prognostic.fogginess)
        diagnostics.fogginess = prognostic.fogginess
        diagnostics.fog_depth_m = fog.fog_depth_m(prognostic.fogginess)


@formula
def _visibility(diagnostics: Record, params: Record) -> None:
    others_per_m = params.air_per_m
    if diagnostics.rain_mm_h > 0.0 and diagnostics.snow_share == 0.0:
        others_per_m += physics.rain_extinction_per_m(diagnostics.rain_mm_h)
    elif diagnostics.rain_mm_h > 0.0:
        others_per_m += physics.precipitation_extinction_per_m(
            diagnostics.rain_mm_h, diagnostics.snow_share
        )
    if params.fixed_visibility_m > 0.0:
        spare_per_m = max(physics.KOSCHMIEDER / params.fixed_visibility_m - others_per_m, 0.0)
        diagnostics.haze_per_m = min(diagnostics.haze_per_m, spare_per_m)
        diagnostics.fog_per_m = spare_per_m - diagnostics.haze_per_m
        diagnostics.fogginess = fog.fogginess_of(diagnostics.fog_per_m)
        diagnostics.fog_depth_m = _FIXED_FOG_DEPTH_M
        diagnostics.visibility_m = params.fixed_visibility_m
    else:
        total_per_m = others_per_m + diagnostics.haze_per_m + diagnostics.fog_per_m
        diagnostics.visibility_m = physics.visibility_m(total_per_m)


@formula
def _energy(
    diagnostics: Record, cover: float, darkness: float, air_c: float, dew_point_c: float
) -> tuple[float, float, float]:
    """Return the sky's transmission, the net radiation and the potential evaporation."""
    transmission = physics.cloud_transmission(cover) * storm_dimming(darkness)
    transmission *= diagnostics.irradiance_scale
    ghi_wm2 = diagnostics.clear_ghi_wm2 * transmission
    net_wm2 = physics.net_radiation_wm2(ghi_wm2, air_c, dew_point_c, cover)
    if net_wm2 <= 0.0:
        return transmission, net_wm2, 0.0
    return (
        transmission,
        net_wm2,
        physics.priestley_taylor_mm_h(net_wm2, air_c, diagnostics.pressure_hpa),
    )


@formula
def _surface(
    diagnostics: Record,
    prognostic: Record,
    params: Record,
    shade: float,
    humidity: float,
    wet: bool,
) -> None:
    """Fill in the surface energy balance, given the cells' shade and the ambient humidity.

    Drying is computed only if some place may be `wet`.
    """
    air_c, cover = diagnostics.ambient_air_c, diagnostics.ambient_cover
    transmission, net_wm2, potential_mm_h = _energy(
        diagnostics, cover, diagnostics.deck_darkness, air_c, diagnostics.ambient_dew_point_c
    )
    # One rate of drying and one of melting, for the whole land, keep a cell's swath a simple field.
    prognostic.melt_mm_h = physics.snow_melt_mm_h(air_c, diagnostics.clear_ghi_wm2 * transmission)
    prognostic.drying_mm_h = 0.0
    if wet and diagnostics.deck_rain_mm_h == 0.0:
        low_wind_mps = diagnostics.ambient_wind_mps * params.screen_wind_ratio
        by_wind_mm_h = physics.wind_drying_mm_h(
            air_c, humidity, low_wind_mps, diagnostics.pressure_hpa
        )
        prognostic.drying_mm_h = max(potential_mm_h, by_wind_mm_h)
    if shade > 0.0 or diagnostics.air_c < air_c:
        transmission, net_wm2, potential_mm_h = _energy(
            diagnostics,
            random_overlap(cover, shade),
            diagnostics.storm_darkness,
            diagnostics.air_c,
            diagnostics.dew_point_c,
        )
    diagnostics.cloud_transmission = transmission
    diagnostics.ghi_wm2 = diagnostics.clear_ghi_wm2 * transmission
    diagnostics.net_radiation_wm2 = net_wm2
    diagnostics.evaporation_mm_h = 0.0 if diagnostics.rain_mm_h > 0.0 else potential_mm_h
    prognostic.evaporation_mm_h = diagnostics.evaporation_mm_h
    classify_precipitation(diagnostics)


@formula
def classify_precipitation(diagnostics: Record) -> None:
    """Set the code of the `Precipitation` that is falling."""
    diagnostics.precipitation = 0
    if diagnostics.hail_share > _LEAST_HAIL_SHARE:
        diagnostics.precipitation = 4
    elif diagnostics.rain_mm_h > 0.0:
        diagnostics.precipitation = (
            1 + (diagnostics.snow_share > 0.1) + (diagnostics.snow_share > 0.9)
        )


@formula
def diagnose_stores(diagnostics: Record, prognostic: Record, params: Record) -> None:
    """Copy the prognostic variables that users see into the diagnostics."""
    diagnostics.rain_total_mm = prognostic.rain_mm
    diagnostics.rain_planned_mm = params.rain_planned_mm
    diagnostics.surface_film_mm = prognostic.water[0]
    diagnostics.lying_snow_mm = prognostic.water[2]
    diagnostics.surface_wetness, diagnostics.puddles, diagnostics.snow_cover = water_shares(
        prognostic.water
    )
    diagnostics.soil_water_mm = prognostic.soil_water_mm
    diagnostics.cloud_base_m = prognostic.cloud_base_m
    diagnostics.steering_east_mps = prognostic.steering_east_mps
    diagnostics.steering_north_mps = prognostic.steering_north_mps
    diagnostics.displacement_east_m = prognostic.displacement_east_m
    diagnostics.displacement_north_m = prognostic.displacement_north_m
    diagnostics.ambient_film_mm, diagnostics.ambient_puddle_mm, diagnostics.ambient_snow_mm = (
        prognostic.ambient_water
    )


@formula
def diagnose(
    diagnostics: Record,
    prognostic: Record,
    params: Record,
    days: Records,
    knots: Records,
    cells: Records,
    has_cells: bool,
    cell_states: Records,
) -> None:
    """Diagnose the weather at the prognostic state's time, and store the rates to hold next."""
    clock_s = diagnostics.clock_s = prognostic.clock_s
    row, share = knot_before(days, clock_s)
    last, coming = knots[row], knots[row + 1]

    air_c = mix(last.air_c, coming.air_c, share)
    noise_share = 0.0 if params.observed else 1.0
    air_c += noise_share * 0.3 * noise.between_knots(prognostic.knots, noise.AIR, clock_s)
    dew_c = mix(last.dew_point_c, coming.dew_point_c, share)
    dew_c += noise_share * 0.25 * noise.between_knots(prognostic.knots, noise.DEW, clock_s)
    dew_c = min(dew_c, air_c)
    dry_spread_c = air_c - dew_c
    air_c, dew_c = rain_cooled(air_c, dew_c, prognostic.rain_saturation)
    humidity = physics.relative_humidity(air_c, dew_c)
    diagnostics.pressure_hpa = mix(last.pressure_hpa, coming.pressure_hpa, share)
    diagnostics.mean_air_c = mix(last.mean_air_c, coming.mean_air_c, share)
    diagnostics.irradiance_scale = mix(last.irradiance_scale, coming.irradiance_scale, share)

    _clock(diagnostics, params, days[row // KNOTS_A_DAY])
    _sun(diagnostics, knots, row, share)
    rain_mm_h = mix(last.rain_mm_h, coming.rain_mm_h, share)
    _deck_rain(
        diagnostics,
        prognostic,
        params,
        rain_mm_h,
        mix(last.rain_deck_cover, coming.rain_deck_cover, share),
        dry_spread_c,
    )
    low_cover = _cloud(diagnostics, prognostic, params, last, coming, share)
    _wind(diagnostics, prognostic, params, last, coming, share)

    prognostic.base_goal_m = clamp(physics.condensation_level_m(air_c, dew_c), 600.0, 3000.0)
    prognostic.fog_goal = params.fog_forms * fog.radiation_fogginess(
        humidity,
        diagnostics.ambient_wind_mps,
        diagnostics.ambient_cover,
        diagnostics.sun_elevation_deg,
    )
    may_fall = has_cells or diagnostics.rain_deck_cover > 0.0 or diagnostics.deck_rain_mm_h > 0.0
    diagnostics.wet_bulb_shift_c = mix(last.wet_bulb_shift_c, coming.wet_bulb_shift_c, share)
    _precipitation_phase(diagnostics, prognostic, air_c, dew_c, humidity, may_fall)
    unmelted = physics.hail_survival(mix(last.freezing_above_m, coming.freezing_above_m, share))
    diagnostics.hail_survival = unmelted * (1.0 - diagnostics.snow_share)

    cell_effects = _cells(diagnostics, prognostic, params, cells, cell_states)
    upper_cover = mix(last.upper_cover, coming.upper_cover, share)
    diagnostics.cloud_cover = random_overlap(
        random_overlap(low_cover, upper_cover), cell_effects.shade
    )
    _wind_at_site(diagnostics, params, cell_effects)
    diagnostics.haze_per_m = params.dry_haze_per_m * physics.haze_growth(humidity)
    _haze_and_fog(diagnostics, prognostic, params, last, coming, share)
    _visibility(diagnostics, params)

    # Fog is saturated. This comes after its goal is set, or fog would feed itself.
    diagnostics.ambient_air_c = air_c
    saturation = 0.0 if params.observed else fog.fog_saturation(diagnostics.fogginess)
    diagnostics.ambient_dew_point_c = mix(dew_c, air_c, saturation)
    diagnostics.air_c, diagnostics.dew_point_c = rain_cooled(
        air_c, diagnostics.ambient_dew_point_c, cell_effects.cold_pool_share
    )
    diagnostics.relative_humidity = humidity
    if saturation > 0.0 or cell_effects.cold_pool_share > 0.0:
        diagnostics.relative_humidity = physics.relative_humidity(
            diagnostics.air_c, diagnostics.dew_point_c
        )
    may_be_wet = has_cells or prognostic.ambient_water[0] > 0.0 or prognostic.ambient_water[1] > 0.0
    _surface(
        diagnostics,
        prognostic,
        params,
        cell_effects.shade,
        mix(humidity, 1.0, saturation),
        may_be_wet,
    )
    diagnose_stores(diagnostics, prognostic, params)
