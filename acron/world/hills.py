"""The ridge lift and the lee waves of a world at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from acron.core.conditions import Values
from acron.regional.lift import Waves, ridge_lift, wave_lift, waves_in
from acron.site import Background
from acron.terrain import Terrain
from acron.world.act import Staged
from acron.world.draughts import Draughts
from acron.world.sky import wind_aloft


@dataclass(frozen=True, eq=False)
class Hills:
    terrain: Terrain
    ridge_share: float
    wavelengths_m: tuple[tuple[float, float], ...]  # each after its weight in a blend
    wind_mps: tuple[float, float]  # aloft, east and north

    @classmethod
    def of(
        cls, acts: Sequence[tuple[float, Staged]], terrain: Terrain, now: Background
    ) -> "Hills | None":
        """None where no `[lift]` table asks for either."""
        ridge_share = sum(weight for weight, one in acts if one.act.scenario.lift.ridge)
        lengths_m = [
            (weight, one.wind.wavelength_m) for weight, one in acts if one.act.scenario.lift.wave
        ]
        if not (ridge_share or lengths_m):
            return None
        wind_mps = wind_aloft(now.steering_east_mps, now.steering_north_mps, 0.0)
        return cls(terrain, ridge_share, tuple(lengths_m), wind_mps)

    @cached_property
    def waves(self) -> list[tuple[float, Waves]]:
        return [
            (weight, waves_in(self.terrain, length_m, *self.wind_mps))
            for weight, length_m in self.wavelengths_m
        ]

    def draughts(
        self, x_m: Values, y_m: Values, z_m: Values, above_ground_m: Values, level_mps: Values
    ) -> Draughts:
        """At points where the level wind is east plus `1j` times north."""
        up_mps, turbulence = ridge_lift(
            self.terrain.heights, x_m, y_m, above_ground_m, level_mps.real, level_mps.imag
        )
        up_mps = self.ridge_share * up_mps
        for weight, waves in self.waves:
            up_mps = up_mps + weight * wave_lift(waves, x_m, y_m, z_m, above_ground_m)
        return Draughts(up_mps, self.ridge_share * turbulence)
