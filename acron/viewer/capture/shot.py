"""One settled picture of a scenario, drawn with no window."""

from dataclasses import dataclass
from typing import Any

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
    picture: NDArray[np.uint8]
    buffers: dict[str, NDArray[Any]]
    raised_to_m: float | None  # the camera's height, if the one asked for was under the ground


def opening_pose(scenario: Scenario) -> Pose:
    camera = scenario.camera
    return Pose(*camera.position_m, camera.bearing_deg, camera.pitch_deg)


def at_least_eye_height(pose: Pose, terrain: Terrain) -> Pose:
    """Raised, if need be, to the height of an eye."""
    lowest_m = float(terrain.height_m(pose.x_m, pose.y_m)) + EYE_HEIGHT_M
    return pose._replace(z_m=max(pose.z_m, lowest_m))


def raised_if_underground(pose: Pose, terrain: Terrain) -> Pose:
    """As it is, however low, unless it is under the ground."""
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
    """Draw the scenario. What is left out is taken from its opening."""
    world = World(scenario)
    if local_hour is not None:
        world.step_to(local_hour)

    asked = pose or opening_pose(scenario)
    pose = raised_if_underground(asked, world.terrain)
    raised_to_m = None if pose == asked else pose.z_m

    with DemoScene(base, world, quality) as scene:
        scene.place_camera(pose[:3], pose.bearing_deg, pose.pitch_deg, fov_deg)
        scene.converge()
        return Shot(scene.weather.picture(), scene.weather.buffers(), raised_to_m)
