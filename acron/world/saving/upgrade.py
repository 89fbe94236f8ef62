"""Upgrading an earlier release's saved world, so that its land and its clouds stay in place."""

from collections.abc import Mapping
from typing import Any

from acron.scenario.terrain import TerrainSettings
from acron.upper_air.wind import deck_ratio
from acron.world.simulation import Checkpoint


def with_saved_land(
    keys: dict[str, Any], files: Mapping[str, bytes]
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Return a scenario's keys and files, for `unpacked`, with the land that was saved."""
    terrain, files = keys.get("terrain"), dict(files)
    if not isinstance(terrain, dict):  # which is for the scenario to refuse
        return keys, files
    maps = [key for key in files if key.startswith("terrain.")]
    if maps and "georeferenced" not in terrain:
        from acron.terrain.maps.old_maps import as_first_read  # most worlds never pay for Pillow

        terrain = {"georeferenced": False, "sea": False} | terrain
        files |= {key: as_first_read(files[key], key == "terrain.height_map") for key in maps}
    if "metar.source" in files and "terrain.height_map" not in files:
        terrain = _at_saved_elevation(terrain, has_map=bool(maps))
    return keys | {"terrain": terrain}, files


def _at_saved_elevation(terrain: dict[str, Any], has_map: bool) -> dict[str, Any]:
    """Fix the default elevation. A station that was in no list then may be in one now."""
    if terrain.get("elevation_m") is not None:
        return terrain
    usual = TerrainSettings(kind="flat" if has_map else terrain.get("kind", "farmland"))
    return terrain | {"elevation_m": usual.land.site_elevation_m}


def with_southern_displacement(checkpoint: Checkpoint) -> Checkpoint:
    """Rotate the advection, so that the low deck and all that drifts with it stay in place."""

    def turned(east: float, north: float) -> tuple[float, float]:
        vector = complex(east, north) * deck_ratio(1.0) / deck_ratio(-1.0)
        return vector.real, vector.imag

    site = dict(checkpoint.site)
    # The steering wind extends the displacement from the last tick.
    for east, north in (
        ("displacement_east_m", "displacement_north_m"),
        ("steering_east_mps", "steering_north_mps"),
    ):
        site[east], site[north] = ([part] for part in turned(*site[east], *site[north]))
    advection = [
        (sim_s, *turned(*displacement_m)) for sim_s, *displacement_m in checkpoint.advection
    ]
    return checkpoint._replace(site=site, advection=advection)
