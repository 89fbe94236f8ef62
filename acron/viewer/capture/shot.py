"""Rendering one converged picture of a scenario, with no window."""

from dataclasses import dataclass

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray

from acron.terrain import Terrain
from acron.viewer.demo_scene import DemoScene
from acron.viewer.input.free_camera import EYE_HEIGHT_M
from acron.viewer.view import Pose
from acron.world import Scenario, World


@dataclass(frozen=True)
class Shot:
    """A picture, and the buffers behind it."""

    picture: NDArray[np.uint8]
    buffers: dict[str, NDArray[np.float32]]
    raised_to_m: float | None  # the camera's height, if the one asked for was under the ground


def opening_pose(scenario: Scenario) -> Pose:
    """Return the pose of the scenario's camera."""
    camera = scenario.camera
    return Pose.at(camera.position_m, camera.bearing_deg, camera.pitch_deg)


def at_least_eye_height(pose: Pose, terrain: Terrain) -> Pose:
    """Return the pose, raised to eye height above the ground if it is lower."""
    lowest_m = float(terrain.height_m(pose.x_m, pose.y_m)) + EYE_HEIGHT_M
    return pose._replace(z_m=max(pose.z_m, lowest_m))


def raised_if_underground(pose: Pose, terrain: Terrain) -> Pose:
    """Return the pose, raised to eye height only if it is under the ground."""
    buried = pose.z_m <= terrain.height_m(pose.x_m, pose.y_m)
    return at_least_eye_height(pose, terrain) if buried else pose


def take_shot(
    base: ShowBase,
    scenario: Scenario,
    quality: str | None,
    local_hour: float | None = None,
    pose: Pose | None = None,
    fov_deg: float | None = None,
) -> Shot:
    """Draw the scenario. The time, the pose and the field of view default to its own."""
    world = World(scenario)
    if local_hour is not None:
        world.step_to(local_hour)

    asked = pose or opening_pose(scenario)
    pose = raised_if_underground(asked, world.terrain)
    raised_to_m = None if pose == asked else pose.z_m

    with DemoScene(base, world, quality) as scene:
        scene.place_camera(pose[:3], pose.bearing_deg, pose.pitch_deg, fov_deg)
        scene.converge()
        return Shot(
            picture=scene.weather.picture(),
            buffers=scene.weather.buffers(),
            raised_to_m=raised_to_m,
        )
