"""The uniforms that place cloud about the camera."""

from dataclasses import replace

import numpy as np

from acron.atmosphere import Clouds, Hero, Sheet, density
from acron.atmosphere.layers.low_deck import LAYER_NOISE_TILE_M, LAYER_TILE_M
from acron.atmosphere.layers.sheets import SHEET_TILE_M
from acron.core.conditions import Vector
from acron.render.clouds.hero_atlas import Voxels
from acron.render.clouds.hero_lod import DISTANT_FLOATS, DISTANT_HEROES, NEAR_HEROES, shadow_shares
from acron.render.clouds.layer_shadows import LayerShadows
from acron.render.clouds.shadow_volumes import ShadowVolumes, by_key
from acron.render.gpu.uniforms import UniformValues

_NOWHERE_M = 0.0, 0.0, -1e5
# A shader may have more slots than there are heroes: the rest hold nothing, far underground.
_NO_HEROES = np.ones((NEAR_HEROES + DISTANT_HEROES, DISTANT_FLOATS))
_NO_HEROES[:, 2] = 1e7
_NEAR_REACH = 0.48  # of the near window's side, from its middle


def placed_heroes(clouds: Clouds, shadows: ShadowVolumes) -> list[Hero]:
    """Return the heroes as the atlases hold them, which decides what is drawn.

    A hero waits for its shadow volume, keeps its old shape until the new one has one, and holds its
    slot for a moment after it has gone.
    """
    placed = by_key(clouds.heroes)
    heroes = []
    for key, (shape, _) in shadows.heroes.items():
        hero = placed.get(key) or Hero(shape=shape, origin_m=_NOWHERE_M, strength=0.0, anvil=0.0)
        heroes.append(hero if hero.shape is shape else replace(hero, shape=shape))
    return heroes


def layer_values(
    clouds: Clouds, layer: LayerShadows, heroes: list[Hero], camera_m: Vector
) -> UniformValues:
    deck, depth_m = clouds.deck, clouds.domes.depth_m
    x_m, y_m, z_m = camera_m[0] - deck.offset_m[0], camera_m[1] - deck.offset_m[1], camera_m[2]
    east, north, up = layer.windows[0].light.to_light
    if layer.maps:
        blocks = [window.block for window in layer.windows]
        from_centre_m = x_m - layer.maps.centre_m[0], y_m - layer.maps.centre_m[1]
        spans_m = [(b.floor_m, b.floor_m + b.slices * b.slice_m) for b in blocks]
        frames = [
            (0.5 + from_centre_m[0] / side_m, 0.5 + from_centre_m[1] / side_m, 1.0 / side_m)
            for side_m in (block.texels * block.texel_m for block in blocks)
        ]
        stacking = _NEAR_REACH, 0.5 / blocks[0].slices, 0.5
    else:
        from_centre_m, spans_m = (0.0, 0.0), [(deck.base_m, deck.base_m + depth_m)] * 2
        frames = [(x_m / LAYER_TILE_M % 1.0, y_m / LAYER_TILE_M % 1.0, 1.0 / LAYER_TILE_M)] * 2
        stacking = 1e9, 0.0, 1.0
    (near_low_m, near_high_m), (far_low_m, far_high_m) = spans_m
    span_m = min(near_low_m, far_low_m), max(near_high_m, far_high_m)
    tops_m = [hero.top_m for hero in heroes[:NEAR_HEROES]]
    tops_m += [sheet.height_m + sheet.form.depth_m for sheet in clouds.sheets]
    return {
        "acron_deck": (deck.base_m, depth_m, deck.cover, deck.stratiform),
        "acron_layer_origin_m": (x_m % LAYER_TILE_M, y_m % LAYER_TILE_M),
        "acron_near_light": frames[0],
        "acron_far_light": frames[1],
        "acron_light_heights": (
            z_m - near_low_m,
            1.0 / (near_high_m - near_low_m),
            z_m - far_low_m,
            1.0 / (far_high_m - far_low_m),
        ),
        "acron_light_stacking": stacking,
        "acron_layer_slope": (east / max(up, 0.02), north / max(up, 0.02)),
        "u_region_m": from_centre_m,
        "u_layer_span_m": span_m,
        "u_domes_m": clouds.domes[:4],
        "u_layer_edge_m": clouds.domes.edge_m,
        "u_street_waves": clouds.street_waves,
        "u_noise_offset": (
            clouds.noise_offset_m / LAYER_NOISE_TILE_M % 1.0,
            clouds.noise_offset_m / density.HERO_NOISE_TILE_M % 1.0,
        ),
        "u_cloud_top_m": max([span_m[1], *tops_m]),
    }


def _hero_row(hero: Hero, corner: Voxels, camera_m: Vector) -> list[float]:
    """Return a hero's five vec4s, as `distant_hero` reads them in `cloud/heroes.glsl`."""
    shape, scale, (z, y, x) = hero.shape, hero.scale, corner
    origin = [*(at - low for at, low in zip(camera_m, hero.origin_m, strict=True)), scale]
    inverse_size = [*(1.0 / side_m for side_m in hero.size_m), scale * shape.distance_range_m]
    slot = [*shape.profile.shape[::-1], z]
    form = [scale * shape.floor_m, scale * shape.edge_m, hero.strength, hero.anvil]
    return [*origin, *inverse_size, *slot, *form, x, y, 0.0, 0.0]


def hero_values(heroes: list[Hero], shadows: ShadowVolumes, camera_m: Vector) -> UniformValues:
    rows = _NO_HEROES.copy()
    for index, (hero, corner) in enumerate(zip(heroes, shadows.layout.corners, strict=True)):
        rows[index] = _hero_row(hero, corner, camera_m)
    origins, scales, slots, forms, _ = np.hsplit(rows[:NEAR_HEROES], 5)
    growths = origins[:, 3].copy()
    origins[: len(heroes), 3] *= shadow_shares(heroes, camera_m)
    return {
        "acron_heroes": min(len(heroes), NEAR_HEROES),
        "acron_hero_slot": slots.ravel(),
        "acron_atlas_texel": [1.0 / side for side in shadows.light_atlas.shape[2::-1]],
        "acron_hero_origin_m": origins.ravel(),
        "acron_hero_scale": scales.ravel(),
        "u_hero_form": forms.ravel(),
        "u_hero_growths": growths,
        "u_distant": rows[NEAR_HEROES:].ravel(),
    }


def sheet_values(clouds: Clouds, camera_m: Vector) -> UniformValues:
    sheets = (*clouds.sheets, Sheet(), Sheet())[:2]
    places: list[float] = []
    for sheet in sheets:
        places += (np.subtract(camera_m[:2], sheet.origin_m) / SHEET_TILE_M % 1.0).tolist()
        places += sheet.height_m, sheet.cover
    # Where the veil differs by place, the shader mixes the forms itself.
    forms = [sheet.forms if clouds.decks else (sheet.form,) * 3 for sheet in sheets]
    return {
        "u_sheet": places,
        "u_sheet_forms": np.swapaxes(forms, 0, 1).ravel(),
        "u_sheet_repeats": [sheet.cell_repeats for sheet in sheets],
        "acron_sheet_heights": [x for one in sheets for x in (one.height_m, 1 / one.form.depth_m)],
    }
