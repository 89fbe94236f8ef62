"""The light of one moment: its sources, and what reaches the clouds, the ground and the camera."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from acron.atmosphere import Clouds
from acron.core.conditions import Vector
from acron.render.exposure import Surroundings, adapted
from acron.render.scattering import GROUND_ALBEDO
from acron.render.sky import Sky
from acron.world import Ground, Snapshot

Colour = NDArray[np.float64]

SUN_WM2 = 1361.0
SUN_COLOUR = SUN_WM2 * np.array([0.93, 1.0, 1.06])  # balanced so that daylight is white
MOON_WM2 = SUN_WM2 / 15_000  # 27 times the true full moon, so that nights stay playable
_MOON_COLOUR = MOON_WM2 * np.array([0.85, 1.0, 1.25])
NIGHT_GLOW = SUN_WM2 / 150_000 * np.array([0.7, 1.0, 1.6])  # a moonless sky's irradiance
_HANDOVER_SINE = -0.105  # The sun has left the highest cloud by 6 degrees down.
BEAM_LOSS = 0.3  # of optical depth; the rest is scattered so nearly forward that it stays a beam
DEEP_TINT = (0.93, 1.0, 1.11)  # of light that has come a long way through cloud
# A cloud sees most of the land at a slant, through haze that turns its green to blue-grey.
_LAND_FROM_ALOFT = GROUND_ALBEDO * (0.85, 0.92, 1.45)


@dataclass(frozen=True)
class Source:
    toward: Vector
    irradiance: Colour


@dataclass(frozen=True)
class Lighting:
    """Irradiances in W/m²."""

    key: Source
    """The one that casts shadows."""
    sky_on_ground: Colour
    sky_on_deck: Colour
    under_deck: Colour
    """Diffuse light under the deck, before storm darkness."""
    beam_on_ground: Colour
    neighbour_radiance: Colour
    """What a heap gets from the sunlit heaps round it."""
    ground_radiance: Colour
    beam_at_camera: Colour
    ambient_at_camera: Colour
    sheet_shade: tuple[float, ...]
    """For each of two sheets, its height and the share of the beam that it passes."""
    daylight: float
    exposure: float
    night: float


def daylight_left(storm_darkness: NDArray[np.float64] | float) -> NDArray[np.float64]:
    return np.asarray(np.exp(-2.0 * storm_darkness))


def sources(snapshot: Snapshot) -> tuple[Source, Source]:
    """The sun, and the moon, which comes in as twilight fades."""
    dusk = min(max((_HANDOVER_SINE - snapshot.to_sun[2]) / 0.07, 0.0), 1.0)
    moonlight = _MOON_COLOUR * snapshot.moon_lit**2 * dusk
    return Source(snapshot.to_sun, SUN_COLOUR), Source(snapshot.to_moon, moonlight)


def key_light(snapshot: Snapshot) -> Source:
    sun, moon = sources(snapshot)
    return sun if sun.toward[2] > _HANDOVER_SINE else moon


def light_up(
    snapshot: Snapshot, clouds: Clouds, heap_cover: float, sky: Sky, camera_m: Vector, below: Ground
) -> Lighting:
    deck, ground_m = clouds.deck, snapshot.site_elevation_m
    deck = replace(deck, cover=deck.cover + (1.0 - deck.cover) * heap_cover)
    deck_m = deck.base_m + deck.depth_m - ground_m
    key, both = key_light(snapshot), sources(snapshot)
    sine = key.toward[2]
    sky_on_ground, sky_on_deck = (
        sum((s.irradiance * sky.diffuse_at(height_m, s.toward[2]) for s in both), NIGHT_GLOW)
        for height_m in (0.0, deck_m)
    )

    # A sheet turns the part of the beam that it stops into diffuse light, and passes most of that.
    shade, below_sheets = [0.0, 1.0, 0.0, 1.0], key.irradiance
    swept = np.zeros(3)  # Cloud gets this part from the swept beam, and must not get it twice.
    for slot, sheet in enumerate(clouds.sheets):
        kept = sheet.mean_transmittance(BEAM_LOSS / max(sine, 0.1))
        stopped = below_sheets * sky.beam_at(sheet.height_m - ground_m, sine) * (1.0 - kept)
        spread = stopped * max(sine, 0.0) * 0.5 * (1.0 + kept)
        sky_on_ground, sky_on_deck = sky_on_ground + spread, sky_on_deck + spread
        swept = spread if clouds.decks and slot == 0 else swept
        shade[2 * slot : 2 * slot + 2], below_sheets = (sheet.height_m, kept), below_sheets * kept
    if clouds.decks:
        shade[1] = 1.0  # The middle sheet's shade varies, and is swept with the low deck's.
    beam_on_ground = below_sheets * sky.beam_at(0.0, sine)
    on_deck = below_sheets * sky.beam_at(deck_m, sine) * max(sine, 0.0) + sky_on_deck

    # Heaps hide more of the sky than of the ground, and show their sunlit sides. A closed deck
    # passes a quarter of the light or so, and more over snow, which sends it back for another try.
    hidden = 1.0 - (1.0 - deck.cover) ** 2
    closed = 1.0 / (1.0 + 0.003 * min(deck.depth_m, 1000.0))  # Storm darkness covers the rest.
    passed = (0.44 + (closed - 0.44) * deck.cover**2) * (
        1.0 + 0.8 * float(below.snow_cover) * deck.cover
    )
    tint = 1.0 + (np.array(DEEP_TINT) - 1.0) * deck.cover
    under_deck = sky_on_ground * (1.0 - hidden) + on_deck * hidden * passed * tint
    on_ground = beam_on_ground * max(sine, 0.0) * (1.0 - deck.cover) + under_deck
    on_ground *= daylight_left(snapshot.deck_darkness)

    z_m = camera_m[2]
    above = min(max((z_m - deck.base_m) / max(deck.depth_m, 1.0), 0.0), 1.0)
    daylight = float(daylight_left(below.storm_darkness))
    depth = float(clouds.sun_column(camera_m, key.toward))
    beam = key.irradiance * sky.beam_at(z_m - ground_m, sine)
    ambient = under_deck * daylight * (1.0 - above) + sky_on_deck * above

    high_beam = below_sheets * sky.beam_at(max(z_m - ground_m, 0.5 * deck_m), sine)
    beam_share = math.exp(-BEAM_LOSS * depth)
    exposure, night = adapted(
        Surroundings(
            deck=deck,
            above=above,
            daylight=daylight,
            snow_cover=float(below.snow_cover),
            cloud_density=float(clouds.density_at(camera_m)),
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
        sky_on_deck=sky_on_deck - swept,
        under_deck=under_deck,
        beam_on_ground=beam_on_ground,
        daylight=daylight,
        neighbour_radiance=high_beam * DEEP_TINT * 0.07 * hidden * (1.0 - deck.stratiform),
        ground_radiance=(_LAND_FROM_ALOFT + 0.6 * below.snow_cover) * on_ground / math.pi,
        beam_at_camera=beam * beam_share,
        ambient_at_camera=ambient,
        sheet_shade=tuple(shade),
        exposure=exposure,
        night=night,
    )
