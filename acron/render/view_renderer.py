"""Draws the weather for one camera: sets up each frame, from the frame data to the pipeline."""

import cmath
import math

import numpy as np
from panda3d import core as p3d

from acron.core.arrays import Floats
from acron.core.conditions import Vector
from acron.render.air.volume_inputs import volume_slots
from acron.render.clouds.temporal_reprojection import TemporalReprojection
from acron.render.dynamic_resolution import DetailScales
from acron.render.frame_data import FrameData, FrameDataBuilder
from acron.render.gpu.programs import check_programs, publish_includes
from acron.render.host.display_region import HostRegion
from acron.render.host.roofs import Roofs
from acron.render.host.view import CameraView, Viewpoint
from acron.render.inputs import ShaderInputs
from acron.render.overlays.geometry import DEBUG_VIEWS
from acron.render.overlays.lightning import LightningFlashes
from acron.render.overlays.precipitation import PrecipitationParticles
from acron.render.pipeline import Pipeline
from acron.render.quality import Quality
from acron.world import Snapshot

_ADAPTATION_S = 0.7
_MOST_MISEXPOSURE = 2.0  # Under a fast clock, the light changes faster than exposure adapts.
_RAIN_FILLS_AIR_S = 15.0
_OVERRIDE_PRIORITY = 1  # of a shader input
_WIDEST_RAINBOW = math.radians(55.0)


def _may_show_rainbow(view: CameraView, snapshot: Snapshot, to_light: Vector) -> bool:
    """Return whether a rain shaft is near the antisolar point. If none is, a pass is saved."""
    if to_light[2] < -0.02:
        return False
    away = complex(-to_light[0], -to_light[1]) or 1.0
    for x_m, y_m, radius_m in snapshot.shafts:
        toward_m = complex(x_m - view.position_m[0], y_m - view.position_m[1])
        if abs(toward_m) < 2.0 * radius_m:
            return True
        spread = math.asin(radius_m / abs(toward_m))
        if abs(cmath.phase(toward_m / away)) < _WIDEST_RAINBOW + spread:
            return True
    return False


class ViewRenderer:
    """One camera's pipeline, shader inputs, exposure and temporal state."""

    def __init__(
        self,
        host: HostRegion,
        viewpoint: Viewpoint,
        builder: FrameDataBuilder,
        roofs: Roofs,
        quality: Quality,
        transparency: bool,
    ) -> None:
        publish_includes()
        self.host, self.viewpoint, self.builder, self._roofs = host, viewpoint, builder, roofs
        self.camera_m = viewpoint.view().position_m
        """The camera's position at the last frame. The weather's thread reads it."""
        self._inputs = ShaderInputs()
        self.public_inputs = {
            name: value for name, value in self._inputs.by_name.items() if name.startswith("acron_")
        }
        self._camera_states: tuple[p3d.RenderState, p3d.RenderState] | None = None
        """The camera's own initial state, and the one that `override_root_inputs` gave it."""
        self.pipeline = Pipeline(host, quality, self._inputs.by_name, transparency)
        self.temporal = TemporalReprojection(quality)
        self.exposure = 1.0
        self.flashes = True
        self.detail_level = 1.0
        self._sized_for = (0, 0), DetailScales.at(1.0)
        self.debug_view: str | None = None
        self.reset()

    def reset(self) -> None:
        """Forget all state that earlier frames left behind."""
        self.temporal.clear()
        self._particles, self._lightning = PrecipitationParticles(), LightningFlashes()
        self._time_s = 0.0
        self._wind_run_m = np.zeros(2)
        self._rain_per_m: Floats | None = None

    def override_root_inputs(self) -> None:
        """Give the scene's shaders this camera's inputs, where the root holds another's."""
        holder, camera = p3d.NodePath("inputs"), self.host.camera.node()
        holder.set_state(camera.initial_state)
        for name, value in self.public_inputs.items():
            holder.set_shader_input(name, value, priority=_OVERRIDE_PRIORITY)
        self._camera_states = camera.initial_state, holder.get_state()
        camera.initial_state = holder.get_state()

    def prepare(self, dt_s: float, still: bool = False) -> None:
        """Set up the next frame, `dt_s` after the last. `still` frames add up to a settled one."""
        view = self.viewpoint.view()
        self.camera_m = view.position_m
        data, inputs, pipeline = self.builder.data, self._inputs, self.pipeline
        snapshot = data.snapshot
        self._resize()
        self._adapt_exposure(data.lighting.exposure, dt_s)
        self._time_s = (self._time_s + dt_s) % 3600.0
        self._wind_run_m = (self._wind_run_m + np.multiply(snapshot.wind_mps, dt_s)) % 1024.0

        inputs.uniforms.set(acron_time_s=self._time_s, acron_wind_run_m=self._wind_run_m)
        inputs.set_view(view, pipeline.size)
        inputs.set_light(data, self.exposure)
        inputs.set_air(data, view, self._ease_rain(data, dt_s))
        variant = inputs.set_clouds(data.clouds, self.builder.shadows, view)._replace(
            wide_rain=snapshot.widespread_rain,
            regional_air=bool(snapshot.anomaly and snapshot.anomaly.varies),
            air_map=data.ground.light_varies,
            fog_map=data.ground.fog_varies,
            volumes=volume_slots(len(data.volume_optics)),
        )
        pipeline.use_variant(variant, exactly=not self.temporal.frame)
        self._show_overlays(data, view, dt_s, still)
        pipeline.flip(self.temporal.frame)
        near_rain = view.position_m[2] < data.clouds.deck.base_m and any(
            math.dist((x_m, y_m), view.position_m[:2]) < 2.0 * radius_m
            for x_m, y_m, radius_m in snapshot.shafts
        )
        self.temporal.advance(
            inputs.uniforms, view, snapshot.clouds, self.exposure, still, near_rain
        )

    def check(self) -> None:
        """Raise `GraphicsError` if one of our shaders failed in the last frame."""
        check_programs(self.pipeline.programs())

    def destroy(self) -> None:
        camera = self.host.camera.node()
        if self._camera_states and camera.initial_state == self._camera_states[1]:
            camera.initial_state = self._camera_states[0]
        self.pipeline.destroy()
        self._inputs.release()

    def _show_overlays(self, data: FrameData, view: CameraView, dt_s: float, still: bool) -> None:
        uniforms, overlays = self._inputs.uniforms, self.pipeline.overlays
        snapshot = data.snapshot
        self._lightning.advance(snapshot, dt_s, overlays)
        shown = {"discs"} | self._lightning.set_uniforms(
            uniforms, view, self.exposure, self.flashes
        )
        if data.lighting.night:
            shown.add("stars")
        if self._particles.advance(uniforms, data, view, dt_s, self.exposure):
            shown |= {"rain", "splashes"}
            self._roofs.set_nearest(uniforms, view.position_m)
        if _may_show_rainbow(view, snapshot, data.lighting.key.toward):
            shown.add("rainbow")
        if self.debug_view:
            shown.add("debug")
            uniforms.set(u_debug_view=DEBUG_VIEWS.index(self.debug_view))
        overlays.show_only(shown, prime=not still and self.temporal.frame > 1)

    def _resize(self) -> None:
        size, detail, pipeline = self.host.size, DetailScales.at(self.detail_level), self.pipeline
        last_size, last_cloud_size = self._sized_for[0], pipeline.cloud_size
        if (size, detail) != self._sized_for:
            self._sized_for = size, detail
            pipeline.resize(size, detail)
        if size != last_size:
            self.temporal.clear()
        self._inputs.uniforms.set(
            u_cloud_size=pipeline.cloud_size + (last_cloud_size if self.temporal.frame else size),
            u_cloud_range_m=detail.cloud_range_m,
        )

    def _ease_rain(self, data: FrameData, dt_s: float) -> Floats:
        """Return the rain's extinction, eased: drops show at once, but fill the air slowly."""
        wanted = data.profiles.rain_per_m
        kept = math.exp(-dt_s * min(data.snapshot.time_scale, 10.0) / _RAIN_FILLS_AIR_S)
        before = wanted if self._rain_per_m is None else self._rain_per_m
        self._rain_per_m = wanted + (before - wanted) * kept
        return self._rain_per_m

    def _adapt_exposure(self, wanted: float, dt_s: float) -> None:
        ratio = self.exposure / wanted if self.temporal.frame else 1.0
        ratio = min(max(ratio, 1 / _MOST_MISEXPOSURE), _MOST_MISEXPOSURE)
        self.exposure = wanted * ratio ** math.exp(-dt_s / _ADAPTATION_S)
