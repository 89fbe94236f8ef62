"""Image error: how far a preset's clouds are from `reference`'s during a benchmark flight."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from direct.showbase.ShowBase import ShowBase
from numpy.typing import NDArray

from acron.viewer.bench.routes import FOV_DEG, pose_along
from acron.viewer.capture.comparison import compare
from acron.viewer.demo_scene import DemoScene
from acron.world import Scenario, World

_FLIGHT_FRAMES = 200
_STOPS = (30, 100, 190)
_WARM_UP_FRAMES = 30
_FRAME_S = 1 / 30
_EXPOSURE_STEP_S = 10.0  # of real time a frame, so that auto-exposure adapts as in a still
_CLOUDY = 0.1  # of opacity


class ReferencePicture(NamedTuple):
    """A converged picture at the `reference` preset, and the mask of its cloudy pixels."""

    picture: NDArray[np.uint8]
    cloudy: NDArray[np.bool_]


def flight_error(base: ShowBase, view: str, scenario: Scenario, quality: str) -> float:
    """Return the FLIP error of a preset's clouds along one of the routes."""
    wanted = list(references(base, view, scenario))
    return flip_error(wanted, list(in_flight(base, view, scenario, quality)))


def references(base: ShowBase, view: str, scenario: Scenario) -> Iterator[ReferencePicture]:
    """Yield a converged reference picture at each stop of the route."""
    with DemoScene(base, World(scenario), "reference") as scene:
        scene.weather.flashes = False
        for stop in _STOPS:
            _go_to(scene, view, stop)
            scene.converge()
            picture = scene.weather.picture()
            yield ReferencePicture(
                picture=picture, cloudy=scene.weather.buffers()["cloud_opacity"] > _CLOUDY
            )


def in_flight(
    base: ShowBase, view: str, scenario: Scenario, quality: str
) -> Iterator[NDArray[np.uint8]]:
    """Yield the frames that a moving camera shows at the places and times of the `references`."""
    with DemoScene(base, World(scenario), quality) as scene:
        scene.weather.flashes = False
        for stop in _STOPS:
            scene.weather.set_scenario(scene.weather.world)
            for frame in range(stop - _WARM_UP_FRAMES, stop + 1):
                _go_to(scene, view, frame)
                scene.draw(_EXPOSURE_STEP_S)
            yield scene.weather.picture()


def flip_error(wanted: list[ReferencePicture], pictures: list[NDArray[np.uint8]]) -> float:
    """Return the mean of NVIDIA's LDR-FLIP over the pixels that show cloud."""
    errors = [
        compare(picture, reference.picture).errors[reference.cloudy]
        for reference, picture in zip(wanted, pictures, strict=True)
    ]
    cloudy = np.concatenate(errors)
    return float(cloudy.mean()) if cloudy.size else 0.0


def _go_to(scene: DemoScene, view: str, frame: int) -> None:
    world = scene.weather.world
    world.step(frame * _FRAME_S - world.snapshot.site.sim_s)
    *position_m, bearing_deg, pitch_deg = pose_along(view, world, frame / _FLIGHT_FRAMES)
    scene.place_camera(position_m, bearing_deg, pitch_deg, FOV_DEG)
