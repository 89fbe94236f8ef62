"""A frame's lighting: its sources, and what reaches the clouds, the ground and the camera."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import Clouds
from acron.core.conditions import Vector
from acron.physics.extinction import fog_transmittance
from acron.physics.radiation import CLEAR_BEAM_SHARE, FORWARD_SCATTER_DEPTH
from acron.regional.effect_volumes.volume import NO_VOLUME_VALUES, set_or, shading_fog_per_m
from acron.render.clouds.sheet_shadows import mapped_slot
from acron.render.sky.exposure import MeteringInputs, metered_exposure
from acron.render.sky.luts import AtmosphereLuts
from acron.render.sky.scattering import GROUND_ALBEDO
from acron.storms.surface import storm_dimming
from acron.world import Ground, Snapshot

LinearRgb = NDArray[np.float64]

SUN_WM2 = 1361.0
SUN_COLOUR = SUN_WM2 * np.array([0.93, 1.0, 1.06])  # balanced so that daylight is white
MOON_WM2 = SUN_WM2 / 15_000  # 27 times the true full moon, so that nights stay playable
_MOON_COLOUR = MOON_WM2 * np.array([0.85, 1.0, 1.25])
NIGHT_GLOW = SUN_WM2 / 150_000 * np.array([0.7, 1.0, 1.6])  # a moonless sky's irradiance
_HANDOVER_SINE = -0.105  # The sun has left the highest cloud by 6 degrees down.
BEAM_LOSS = 0.3  # of optical depth; the rest is scattered so nearly forward that it stays a beam
_FOG_PASSES = 0.7  # of the beam that it scatters, as in `acron_shadowed`
DEEP_TINT = (0.93, 1.0, 1.11)  # of light that has come a long way through cloud
# A cloud sees most of the land at a slant, through haze that turns its green to blue-grey.
_LAND_FROM_ALOFT = GROUND_ALBEDO * (0.85, 0.92, 1.45)


@dataclass(frozen=True)
class LightSource:
    toward: Vector
    irradiance: LinearRgb


@dataclass(frozen=True)
class Lighting:
    """A frame's irradiances in W/m², its radiances in W/m²/sr, and its exposure."""

    key: LightSource
    """The source that casts shadows."""
    sky_on_ground: LinearRgb
    sky_on_deck: LinearRgb
    clear_sky: LinearRgb
    """The sky's irradiance on the deck, without the light that sheets scatter down."""
    under_deck: LinearRgb
    """Diffuse light under the deck, before storm darkness."""
    clear_beam_on_ground: LinearRgb
    """The beam's irradiance, were there no cloud."""
    neighbour_radiance: LinearRgb
    """The light that a cumulus gets from its sunlit neighbours."""
    ground_radiance: LinearRgb
    beam_at_camera: LinearRgb
    ambient_at_camera: LinearRgb
    sheet_shade: tuple[float, ...]
    """The share of the beam that each of two sheets passes, or 1 if its shadows are mapped."""
    daylight: float
    exposure: float
    night: float


def sources(snapshot: Snapshot) -> tuple[LightSource, LightSource]:
    """Return the sun and the moon, whose light fades in as twilight ends."""
    dusk = min(max((_HANDOVER_SINE - snapshot.to_sun[2]) / 0.07, 0.0), 1.0)
    moonlight = _MOON_COLOUR * snapshot.moon_lit**2 * dusk
    return LightSource(toward=snapshot.to_sun, irradiance=SUN_COLOUR), LightSource(
        toward=snapshot.to_moon, irradiance=moonlight
    )


def key_light(snapshot: Snapshot) -> LightSource:
    sun, moon = sources(snapshot)
    return sun if sun.toward[2] > _HANDOVER_SINE else moon


def compute_lighting(
    snapshot: Snapshot,
    clouds: Clouds,
    cumulus_cover: float,
    luts: AtmosphereLuts,
    camera_m: Vector,
    below: Ground,
) -> Lighting:
    deck, ground_m = clouds.deck, snapshot.site_elevation_m
    deck = replace(deck, cover=deck.cover + (1.0 - deck.cover) * cumulus_cover)
    deck_m = deck.base_m + deck.depth_m - ground_m
    key, both = key_light(snapshot), sources(snapshot)
    sine = key.toward[2]
    sky_on_ground, sky_on_deck = (
        sum((s.irradiance * luts.diffuse_at(height_m, s.toward[2]) for s in both), NIGHT_GLOW)
        for height_m in (0.0, deck_m)
    )

    # A sheet turns the part of the beam that it stops into diffuse light, and passes some of that.
    z_m, mapped, shade = camera_m[2], mapped_slot(clouds), [1.0, 1.0]
    below_sheets = round_camera = key.irradiance
    clear_sky = sky_on_camera = sky_on_deck
    for slot, sheet in reversed(list(enumerate(clouds.sheets))):
        kept = sheet.mean_transmittance(BEAM_LOSS / max(sine, 0.1))
        onward = sheet.mean_transmittance(1.0 / FORWARD_SCATTER_DEPTH)
        on_sheet = below_sheets * luts.beam_at(sheet.height_m - ground_m, sine) * max(sine, 0.0)
        spread = on_sheet * (onward - kept + (1.0 - CLEAR_BEAM_SHARE) * (1.0 - onward))
        sky_on_ground, sky_on_deck = sky_on_ground + spread, sky_on_deck + spread
        shade[slot], below_sheets = 1.0 if slot == mapped else kept, below_sheets * kept
        under = 1.0 - min(max((z_m - sheet.height_m) / sheet.form.depth_m, 0.0), 1.0)
        round_camera = round_camera * (1.0 - under * (1.0 - kept))
        sky_on_camera = sky_on_camera + under * spread
    beam_on_ground = below_sheets * luts.beam_at(0.0, sine)
    on_deck = below_sheets * luts.beam_at(deck_m, sine) * max(sine, 0.0) + sky_on_deck

    # Cumulus hides more of the sky than of the ground, and shows its sunlit sides. A closed deck
    # passes a quarter of the light or so, and more over snow, which reflects it back up.
    hidden = 1.0 - (1.0 - deck.cover) ** 2
    closed = 1.0 / (1.0 + 0.003 * min(deck.depth_m, 1000.0))  # Storm darkness covers the rest.
    passed = (0.44 + (closed - 0.44) * deck.cover**2) * (
        1.0 + 0.8 * float(below.snow_cover) * deck.cover
    )
    tint = 1.0 + (np.array(DEEP_TINT) - 1.0) * deck.cover
    under_deck = sky_on_ground * (1.0 - hidden) + on_deck * hidden * passed * tint
    on_ground = beam_on_ground * max(sine, 0.0) * (1.0 - deck.cover) + under_deck
    on_ground *= storm_dimming(snapshot.deck_darkness)

    above = min(max((z_m - deck.base_m) / max(deck.depth_m, 1.0), 0.0), 1.0)
    daylight = float(storm_dimming(below.storm_darkness))
    depth = float(clouds.sun_column(camera_m, key.toward))
    beam = key.irradiance * luts.beam_at(z_m - ground_m, sine)
    ambient = under_deck * daylight * (1.0 - above) + sky_on_camera * above

    high_beam = round_camera * luts.beam_at(max(z_m - ground_m, 0.5 * deck_m), sine)
    deck_beam = below_sheets * luts.beam_at(max(z_m - ground_m, 0.5 * deck_m), sine)
    sheets_m = min((sheet.height_m for sheet in clouds.sheets if sheet.is_middle), default=math.inf)
    beam_share = math.exp(-BEAM_LOSS * depth)
    inside = (
        snapshot.active_volumes.inside(*camera_m) if snapshot.active_volumes else NO_VOLUME_VALUES
    )
    beam *= beam_share * set_or(inside.light, 1.0)
    fog_per_m, fog_m = shading_fog_per_m(snapshot.fog_per_m, inside), snapshot.fog_top_m - ground_m
    past_fog = fog_transmittance(fog_per_m, z_m - ground_m, max(fog_m, 1.0), sine)
    exposure, night = metered_exposure(
        MeteringInputs(
            deck=deck,
            above=above,
            daylight=daylight,
            snow_cover=float(below.snow_cover),
            cloud_density=float(clouds.density_at(camera_m)) * (z_m < sheets_m),
            optical_depth=depth,
            beam_share=beam_share,
            light_sine=sine,
            high_beam_wm2=high_beam,
            ambient_wm2=ambient,
        )
    )
    return Lighting(
        key=key,
        sky_on_ground=sky_on_ground,
        sky_on_deck=sky_on_deck,
        clear_sky=clear_sky,
        under_deck=under_deck,
        clear_beam_on_ground=key.irradiance * luts.beam_at(0.0, sine),
        daylight=daylight,
        neighbour_radiance=deck_beam * DEEP_TINT * 0.07 * hidden * (1.0 - deck.stratiform),
        ground_radiance=(_LAND_FROM_ALOFT + 0.6 * below.snow_cover) * on_ground / math.pi,
        beam_at_camera=beam * past_fog,
        ambient_at_camera=ambient + beam * (1.0 - past_fog) * max(sine, 0.0) * _FOG_PASSES,
        sheet_shade=tuple(shade),
        exposure=exposure,
        night=night,
    )
