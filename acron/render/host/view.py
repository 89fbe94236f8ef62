"""The host's camera in the weather's axes: metres east, north and up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from panda3d import core as p3d

from acron.core.conditions import Vector


def host_axes() -> NDArray[np.float64]:
    """Return the matrix that takes a row vector in the host's axes to right, forward and up."""
    return np.array([p3d.Vec3.right(), p3d.Vec3.forward(), p3d.Vec3.up()], np.float64).T


@dataclass(frozen=True)
class CameraView:
    """A camera's pose and projection in one frame."""

    position_m: Vector
    axes: NDArray[np.float64]
    """The camera's right, forward and up, as rows."""
    rays: NDArray[np.floating]
    """The rows right, up and centre, so that (x, y, 1) on the screen gives a ray of unit depth."""
    clip: NDArray[np.float64]
    """The inverse of `rays`, transposed."""
    inverse_depth: tuple[float, float]
    """The a and b with which a depth buffer's value d is 1 / (a - b d) metres ahead."""
    metres_per_unit: float = 1.0
    """The scale of view space, which is scaled with the camera."""


class Viewpoint:
    """Reads a `CameraView` from one of the host's cameras."""

    def __init__(
        self, camera: "p3d.NodePath[p3d.Camera]", origin: p3d.NodePath, metres_per_unit: float
    ) -> None:
        self._camera, self._origin = camera, origin
        self._metres_per_unit = metres_per_unit
        self._axes = host_axes()

    def view(self) -> CameraView:
        lens = self._camera.node().get_lens()
        pose = np.array(self._camera.get_mat(self._origin), np.float64)
        turn = self._axes.T @ pose[:3, :3] @ self._axes
        scale = float(np.linalg.norm(turn[1]))
        axes = turn / scale
        projection = self._axes.T @ np.array(lens.get_projection_mat(), np.float64)[:3, [0, 1, 3]]
        to_clip = np.linalg.inv(axes) @ projection  # A camera may be scaled unevenly.
        unit_m = scale * self._metres_per_unit
        near, far = (1.0 / (depth * unit_m) for depth in (lens.near, lens.far))
        x_m, y_m, z_m = (pose[3, :3] @ self._axes * self._metres_per_unit).tolist()
        rays = np.linalg.inv(to_clip)
        return CameraView(
            position_m=(x_m, y_m, z_m),
            axes=axes,
            rays=rays,
            clip=to_clip.T,
            inverse_depth=(near, near - far),
            metres_per_unit=unit_m,
        )
