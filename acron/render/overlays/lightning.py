"""Lightning flashes and bolts. Each plays in real time, or a fast clock would skip it."""

import numpy as np

from acron.render.gpu.uniforms import Uniforms
from acron.render.host.view import CameraView
from acron.render.overlays.geometry import Overlays
from acron.world import Snapshot, Strike

_COLOUR = np.array([0.85, 0.9, 1.25])
_FLASH_WM2 = 45.0
_BRIGHTEST = 0.9  # after exposure: at night the true flash would blind
_BOLT = 14.0
_LEAST_GAP_S = 1.0  # from one start to the next, so that no clock speed makes a strobe
_LONGEST_STRIKE_S = 1.0
_MOST_LOOKBACK_S = 60.0


class LightningFlashes:
    """Chooses the strike that is shown, and plays it."""

    def __init__(self) -> None:
        self._strike: Strike | None = None
        self._age_s = _LEAST_GAP_S
        self._seen_s: float | None = None

    def advance(self, snapshot: Snapshot, dt_s: float, overlays: Overlays) -> None:
        now_s, seen_s = snapshot.site.sim_s, self._seen_s
        self._seen_s, self._age_s = now_s, self._age_s + dt_s
        if self._age_s < _LEAST_GAP_S or seen_s == now_s:
            return
        # The first frame has no past: it shows the strike that is under way, as far as it has got.
        since_s = now_s - _LONGEST_STRIKE_S if seen_s is None else seen_s
        if strikes := snapshot.strikes(max(since_s, now_s - _MOST_LOOKBACK_S), now_s):
            strike = self._strike = strikes[-1]
            self._age_s = now_s - strike.time_s if seen_s is None else 0.02
            if strike.to_ground:
                overlays.set_bolt(strike.segments() - (*strike.origin_m, *strike.origin_m, 0.0))

    def set_uniforms(
        self, uniforms: Uniforms, view: CameraView, exposure: float, allowed: bool
    ) -> set[str]:
        """Set the flash's light, and return the names of the overlays to show."""
        strike = self._strike
        if not (allowed and strike and self._age_s < strike.duration_s):
            uniforms.set(acron_flash_light=0.0, u_bolt_light=0.0)
            return set()
        brightness = float(strike.brightness(self._age_s))
        uniforms.set(
            acron_flash_m=np.subtract(strike.origin_m, view.position_m),
            acron_flash_light=_COLOUR * brightness * min(_FLASH_WM2 * exposure, _BRIGHTEST),
            u_bolt_light=_COLOUR * brightness * _BOLT,
        )
        return {"flash", "bolt"} if strike.to_ground else {"flash"}
