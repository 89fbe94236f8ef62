"""The georeference of a map's file: where on the earth its pixels lie."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rasterio import warp
from rasterio.crs import CRS

from acron.core.arrays import Floats
from acron.core.conditions import Values
from acron.terrain.maps.gdal_files import opened
from acron.terrain.projection import from_lat_lon

_LON_LAT = CRS.from_epsg(4326)
_COARSEST_DEG = 0.05  # a map of cells this small in metres would be too small to use
_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


@dataclass(frozen=True, eq=False)
class Georeference:
    """A map's centre, sides and coordinate system.

    A `share` is a place on the map, from -0.5 to 0.5 to the right and up, as it is stored.
    """

    centre: Floats  # in the file's own coordinates
    sides: Floats  # in those too, as columns: from the left pixels to the right, bottom to top
    crs: CRS | None  # None: the coordinates are metres from an unknown origin

    @cached_property
    def sides_m(self) -> Floats:
        """The `sides` in metres east and north on the ground, through the map's centre."""
        if self.crs is None:
            return self.sides
        ends = self.lat_lon_deg(np.array([(0.5, 0), (0, 0.5), (-0.5, 0), (0, -0.5)]))
        ends_m = np.array(from_lat_lon(*ends, *self.lat_lon_deg(np.zeros((1, 2)))))
        return np.asarray(ends_m[:, :2] - ends_m[:, 2:])

    def lat_lon_deg(self, shares: Floats) -> tuple[Values, Values]:
        lon_deg, lat_deg = warp.transform(
            self.crs, _LON_LAT, *(self.centre + shares @ self.sides.T).T
        )
        return np.array(lat_deg), (np.array(lon_deg) + 180.0) % 360.0 - 180.0

    def share_at(self, lat_deg: float, lon_deg: float) -> Floats | None:
        """Return the share at a latitude and longitude, or None if that is off the map."""
        share = np.zeros(2)
        for _ in range(8):  # the inverse projection would fail for places far from the map
            away_m = np.ravel(from_lat_lon(lat_deg, lon_deg, *self.lat_lon_deg(share[None])))
            share = np.clip(share + np.linalg.solve(self.sides_m, away_m), -0.5, 0.5)
        return share if np.hypot(*away_m) < 10.0 else None

    def apart_m(self, other: "Georeference") -> float:
        """Return the most that a corner lies from the other map's; 0 if either has no place."""
        if self.crs is None or other.crs is None:
            return 0.0
        corners = *self.lat_lon_deg(_CORNERS), *other.lat_lon_deg(_CORNERS)
        return float(np.hypot(*from_lat_lon(*corners)).max())


def georeference_of(content: bytes, driver: str) -> Georeference | None:
    with opened(content, driver) as dataset:
        to_file, (rows, columns) = np.reshape(dataset.transform[:6], (2, 3)), dataset.shape
        if dataset.transform.is_identity or not 0.0 < abs(np.linalg.det(to_file[:, :2])) < np.inf:
            return None
        centre = to_file @ (columns / 2, rows / 2, 1.0)
        sides = to_file[:, :2] * (columns - 1, 1 - rows)
        if dataset.crs and not (dataset.crs.is_geographic or dataset.crs.is_projected):
            return Georeference(centre=centre, sides=sides * dataset.crs.units_factor[1], crs=None)
        if not dataset.crs:
            in_degrees = max(dataset.res) <= _COARSEST_DEG and (np.abs(centre) < (360, 90)).all()
            return Georeference(centre=centre, sides=sides, crs=_LON_LAT if in_degrees else None)
        try:
            placed = Georeference(centre=centre, sides=sides, crs=_without_files(dataset.crs))
            placed.lat_lon_deg(_CORNERS)
            return placed if abs(np.linalg.det(placed.sides_m)) > 0.0 else None
        except Exception:  # another planet, or corners off the globe; the pixels still serve
            return None


def _without_files(crs: CRS) -> CRS:
    """Drop any grids of datum shifts that a projection names, which PROJ would open or fetch."""
    terms = crs.to_proj4().split()
    return CRS.from_proj4(" ".join(t for t in terms if "grids=" not in t and "file=" not in t))
