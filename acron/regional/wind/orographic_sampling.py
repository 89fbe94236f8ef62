"""The sampling stages that add orographic lift: ridge lift and lee waves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from acron.core.arrays import Records
from acron.core.jit.kernels import noalloc_kernel
from acron.regional.sample_state import SampleStage
from acron.regional.wind.orographic import (
    LeeWaves,
    lee_waves,
    ridge_lift,
    tabled_wavelengths_m,
    wave_lift,
    wavelength_m,
)
from acron.regional.wind.settings import LiftSettings
from acron.terrain import Terrain
from acron.terrain.land import HeightGrid


@dataclass(frozen=True, eq=False)
class OrographicLift:
    """The ridge lift and the lee waves of a world at one moment."""

    terrain: Terrain
    ridge_share: float
    wavelengths_m: tuple[tuple[float, float], ...]  # pairs of a weight and a length
    wind_mps: complex  # at the clouds' height

    @classmethod
    def of(
        cls, tables: Sequence[tuple[float, LiftSettings]], terrain: Terrain, wind_mps: complex
    ) -> "OrographicLift | None":
        """Return the lift of a blend's weighted `[lift]` tables, or None if none has any."""
        if not any(table.ridge or table.wave for _, table in tables):
            return None
        by_wind_m = tabled_wavelengths_m(wavelength_m(abs(wind_mps)))
        lengths_m = tuple(
            (weight * share, length_m)
            for weight, table in tables
            if table.wave
            for share, length_m in (
                [(1.0, table.wavelength_m)] if table.wavelength_m else by_wind_m
            )
        )
        ridge_share = sum(weight for weight, table in tables if table.ridge)
        return cls(
            terrain=terrain, ridge_share=ridge_share, wavelengths_m=lengths_m, wind_mps=wind_mps
        )

    def stages(self) -> list[SampleStage]:
        """Return the stages that add the lift to samples that have their horizontal wind."""
        wind_mps = self.wind_mps.real, self.wind_mps.imag
        stages: list[SampleStage] = [
            partial(_add_wave_lift, lee_waves(self.terrain, length_m, *wind_mps), float(weight))
            for weight, length_m in self.wavelengths_m
        ]
        if self.ridge_share:
            stages.append(partial(_add_ridge_lift, self.terrain.heights, self.ridge_share))
        return stages


@noalloc_kernel
def _add_ridge_lift(heights: HeightGrid, share: float, samples: Records) -> None:
    for at in range(samples.size):
        sample = samples[at]
        up_mps, turbulence = ridge_lift(
            heights,
            sample.x_m,
            sample.y_m,
            sample.above_ground_m,
            sample.east_mps,
            sample.north_mps,
        )
        sample.up_mps += share * up_mps
        sample.turbulence += share * turbulence


@noalloc_kernel
def _add_wave_lift(waves: LeeWaves, share: float, samples: Records) -> None:
    for at in range(samples.size):
        sample = samples[at]
        up_mps = wave_lift(waves, sample.x_m, sample.y_m, sample.altitude_m, sample.above_ground_m)
        sample.up_mps += share * up_mps
