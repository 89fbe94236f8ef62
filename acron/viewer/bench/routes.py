"""The benchmark's routes: each view's scenario, and the camera's pose along it."""

import math
from collections.abc import Mapping

import numpy as np

from acron.core.errors import InputError
from acron.viewer.view import Pose
from acron.world import Scenario, World, load_scenario

FOV_DEG = 50.0

# The conditions in which the peer was timed: flat ground, cumulus, and the sun 25° to 40° up.
_PEER_CONDITIONS = {"terrain.kind": "flat", "sky.cover": 0.35, "site.start_hour_local": 18.0}
_CRUISE_M = 1500.0
_CLEAR_LANE_X_M = -3000.0  # Inside a cloud rays end at once, so frames would be too fast.
_TURN_DEG = 90.0


def view_scenario(view: str, overrides: Mapping[str, object]) -> Scenario:
    if view == "storm":
        return load_scenario("storm", overrides)
    return load_scenario("fair", {**_PEER_CONDITIONS, **overrides})


def pose_along(view: str, world: World, progress: float) -> Pose:
    """Return the camera's pose on a view's route, for `progress` from 0 to 1."""
    if view == "storm":
        return _through_the_storm(world, progress)
    deck, ground_m = world.snapshot.clouds.deck, world.terrain.site_elevation_m
    x_m, z_m, pitch_deg = {
        "ground": (0.0, ground_m + 30.0, 22.0),
        "among": (_CLEAR_LANE_X_M, deck.base_m + 0.3 * deck.depth_m, 0.0),
        "above": (0.0, ground_m + 3200.0, -14.0),
    }[view]
    return Pose(
        x_m=x_m,
        y_m=_CRUISE_M * progress,
        z_m=z_m,
        bearing_deg=_TURN_DEG * (progress - 0.5),
        pitch_deg=pitch_deg,
    )


def _through_the_storm(world: World, progress: float) -> Pose:
    """Return a pose on the way from the ground, through the rain shaft and up out of the tower."""
    snapshot = world.snapshot
    if not snapshot.shafts:
        raise InputError("the storm view needs a raining cell, and these settings give none")
    shaft_x_m, shaft_y_m, _ = snapshot.shafts[0]
    start_x_m, start_y_m, start_z_m = world.scenario.camera.position_m
    base_m = snapshot.clouds.deck.base_m
    top_m = base_m + world.scenario.storm.depth_m
    under_base_m = (snapshot.site_elevation_m + base_m) / 2

    # Columns: progress, share of the way to the shaft, height, pitch, bearing off the track.
    waypoints = np.array(
        [
            (0.0, 0.0, start_z_m, 10, -15),
            (0.3, 0.75, under_base_m, 15, 10),
            (0.5, 0.97, under_base_m, 5, -10),
            (0.85, 1.03, top_m, 20, 20),
            (1.0, 1.1, top_m + 1500, -25, 90),
        ]
    ).T
    share, z_m, pitch_deg, off_track_deg = (
        float(np.interp(progress, waypoints[0], column)) for column in waypoints[1:]
    )
    east_m, north_m = shaft_x_m - start_x_m, shaft_y_m - start_y_m
    bearing_deg = math.degrees(math.atan2(east_m, north_m)) + off_track_deg
    return Pose(
        x_m=start_x_m + share * east_m,
        y_m=start_y_m + share * north_m,
        z_m=z_m,
        bearing_deg=bearing_deg,
        pitch_deg=pitch_deg,
    )
