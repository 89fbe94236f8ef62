"""Height and land cover, and the one map projection about the site."""

from acron.terrain.chart import Chart
from acron.terrain.cover import LandCover, Patch
from acron.terrain.land import Levels, Terrain, TerrainKind
from acron.terrain.projection import from_lat_lon, to_lat_lon

__all__ = [
    "Chart",
    "LandCover",
    "Levels",
    "Patch",
    "Terrain",
    "TerrainKind",
    "from_lat_lon",
    "to_lat_lon",
]
