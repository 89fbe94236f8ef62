"""Rendering a film's frames. Each converges from an empty history, so it can be drawn alone."""

from collections.abc import Iterator

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray

from acron.viewer.capture.camera_path import CameraPath
from acron.viewer.capture.shot import at_least_eye_height
from acron.viewer.demo_scene import DemoScene
from acron.world import World


def film_frames(
    base: ShowBase,
    world: World,
    path: CameraPath,
    frames: range,
    frames_per_s: float,
    quality: str | None,
    flashes: bool = True,
) -> Iterator[NDArray[np.uint8]]:
    """Yield the frames' pictures. Frame 0 is the world now, and time runs at its `time_scale`."""
    step_s = world.time_scale / frames_per_s
    # Take the same steps as the whole film, so that the clock is rounded the same way.
    for _ in range(frames.start):
        world.step(step_s)
    with DemoScene(base, world, quality) as scene:
        scene.weather.flashes = flashes
        for frame in frames:
            time_s = frame / frames_per_s
            pose, fov_deg = path.at(time_s)
            pose = at_least_eye_height(pose, world.terrain)
            scene.place_camera(pose[:3], pose.bearing_deg, pose.pitch_deg, fov_deg)
            scene.converge(time_s)
            yield scene.weather.picture()
            world.step(step_s)
