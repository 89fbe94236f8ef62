"""Sets up each frame: from the feed and the camera to the pipeline."""

import cmath
import math

import numpy as np

from acron.core.arrays import Floats
from acron.core.conditions import Vector
from acron.render.air.volume_inputs import volume_slots
from acron.render.clouds.temporal_reprojection import TemporalReprojection
from acron.render.dynamic_resolution import Detail
from acron.render.frame_data import FrameData, FrameDataBuilder
from acron.render.gpu.programs import check_programs, publish_includes
from acron.render.host.camera_host import Host
from acron.render.host.roofs import Roofs
from acron.render.host.view import View
from acron.render.inputs import Inputs
from acron.render.overlays.flashes import Flashes
from acron.render.overlays.geometry import DEBUG_VIEWS
from acron.render.overlays.rainfall import Rainfall
from acron.render.pipeline import Pipeline
from acron.render.quality import Quality
from acron.world import Snapshot

_ADAPTATION_S = 0.7
_MOST_MISEXPOSURE = 2.0  # The fastest clock outruns the eye.
_RAIN_FILLS_AIR_S = 15.0
_WIDEST_BOW = math.radians(55.0)


def _may_show_bow(view: View, snapshot: Snapshot, to_light: Vector) -> bool:
    """Whether any rain shaft is near enough to the antisolar point. It saves a pass if not."""
    if to_light[2] < -0.02:
        return False
    away = complex(-to_light[0], -to_light[1]) or 1.0
    for x_m, y_m, radius_m in snapshot.shafts:
        toward_m = complex(x_m - view.position_m[0], y_m - view.position_m[1])
        if abs(toward_m) < 2.0 * radius_m:
            return True
        spread = math.asin(radius_m / abs(toward_m))
        if abs(cmath.phase(toward_m / away)) < _WIDEST_BOW + spread:
            return True
    return False


class Painter:
    def __init__(self, host: Host, roofs: Roofs, quality: Quality, transparency: bool) -> None:
        publish_includes()
        self._host, self._roofs = host, roofs
        self._inputs = Inputs()
        self.public = {k: v for k, v in self._inputs.by_name.items() if k.startswith("acron_")}
        self.pipeline = Pipeline(host, quality, self._inputs.by_name, transparency)
        self.history = TemporalReprojection(quality)
        self.exposure = 1.0
        self.flashes = True
        self.detail_level = 1.0
        self._fitted = (0, 0), Detail.at(1.0)
        self.debug_view: str | None = None
        self.start_afresh()

    def start_afresh(self) -> None:
        """Forget all that earlier frames left behind."""
        self.history.clear()
        self._rainfall, self._flashes = Rainfall(), Flashes()
        self._time_s = 0.0
        self._wind_run_m = np.zeros(2)
        self._rain_per_m: Floats | None = None

    def prepare(self, feed: FrameDataBuilder, view: View, dt_s: float, still: bool = False) -> None:
        moment, inputs, pipeline = feed.moment, self._inputs, self.pipeline
        snapshot = moment.snapshot
        self._fit()
        self._adapt(moment.lighting.exposure, dt_s)
        self._time_s = (self._time_s + dt_s) % 3600.0
        self._wind_run_m = (self._wind_run_m + np.multiply(snapshot.wind_mps, dt_s)) % 1024.0

        inputs.uniforms.set(acron_time_s=self._time_s, acron_wind_run_m=self._wind_run_m)
        inputs.set_view(view, pipeline.size)
        inputs.set_light(moment, self.exposure)
        inputs.set_air(moment, view, self._ease_rain(moment, dt_s))
        contents = inputs.set_clouds(moment.clouds, feed.volumes, view)._replace(
            wide_rain=snapshot.widespread_rain,
            regional_air=bool(snapshot.anomaly and snapshot.anomaly.varies),
            air_map=moment.ground.light_varies,
            fog_map=moment.ground.fog_varies,
            volumes=volume_slots(len(moment.volume_optics)),
        )
        pipeline.specialise(contents, exactly=not self.history.frame)
        self._show_overlays(moment, view, dt_s, still)
        pipeline.flip(self.history.frame)
        by_rain = view.position_m[2] < moment.clouds.deck.base_m and any(
            math.dist((x_m, y_m), view.position_m[:2]) < 2.0 * radius_m
            for x_m, y_m, radius_m in snapshot.shafts
        )
        self.history.advance(inputs.uniforms, view, snapshot.clouds, self.exposure, still, by_rain)

    def check(self) -> None:
        """After a frame: raise if one of our shaders failed."""
        check_programs(self.pipeline.programs())

    def destroy(self) -> None:
        self.pipeline.destroy()
        self._inputs.release()

    def _show_overlays(self, moment: FrameData, view: View, dt_s: float, still: bool) -> None:
        uniforms, overlays, snapshot = (
            self._inputs.uniforms,
            self.pipeline.overlays,
            moment.snapshot,
        )
        self._flashes.advance(snapshot, dt_s, overlays)
        shown = {"discs"} | self._flashes.shine(uniforms, view, self.exposure, self.flashes)
        if moment.lighting.night:
            shown.add("stars")
        if self._rainfall.advance(uniforms, moment, view, dt_s, self.exposure):
            shown |= {"rain", "splashes"}
            self._roofs.set_nearest(uniforms, view.position_m)
        if _may_show_bow(view, snapshot, moment.lighting.key.toward):
            shown.add("rainbow")
        if self.debug_view:
            shown.add("debug")
            uniforms.set(u_debug_view=DEBUG_VIEWS.index(self.debug_view))
        overlays.show_only(shown, prime=not still and self.history.frame > 1)

    def _fit(self) -> None:
        size, detail, pipeline = self._host.size, Detail.at(self.detail_level), self.pipeline
        last_size, last_cloud_size = self._fitted[0], pipeline.cloud_size
        if (size, detail) != self._fitted:
            self._fitted = size, detail
            pipeline.resize(size, detail)
        if size != last_size:
            self.history.clear()
        self._inputs.uniforms.set(
            u_cloud_size=pipeline.cloud_size + (last_cloud_size if self.history.frame else size),
            u_cloud_range_m=detail.cloud_range_m,
        )

    def _ease_rain(self, moment: FrameData, dt_s: float) -> Floats:
        """Drops show the moment that rain is switched on, but they take a while to fill the air."""
        wanted = moment.profiles.rain_per_m
        kept = math.exp(-dt_s * min(moment.snapshot.time_scale, 10.0) / _RAIN_FILLS_AIR_S)
        before = wanted if self._rain_per_m is None else self._rain_per_m
        self._rain_per_m = wanted + (before - wanted) * kept
        return self._rain_per_m

    def _adapt(self, wanted: float, dt_s: float) -> None:
        ratio = self.exposure / wanted if self.history.frame else 1.0
        ratio = min(max(ratio, 1 / _MOST_MISEXPOSURE), _MOST_MISEXPOSURE)
        self.exposure = wanted * ratio ** math.exp(-dt_s / _ADAPTATION_S)
