"""Everything over the picture, and which of it is shown."""

import time
from typing import TYPE_CHECKING, Literal

from direct.showbase.ShowBase import ShowBase

from acron.viewer.hud.effects_panel import EffectsPanel
from acron.viewer.hud.key_help import KeyHelp
from acron.viewer.hud.readout import readout
from acron.viewer.hud.variometer import Variometer
from acron.viewer.map.card import MapCard
from acron.viewer.session import Session
from acron.viewer.ui.panel import Panel
from acron.world import bundled_scenarios

if TYPE_CHECKING:
    from acron.viewer.editor.panel import ScenarioEditor

_INTERVAL_S = 0.25  # between renewals of text


class Hud:
    """The keys, the designer, the effects and the readout share a corner, in that precedence."""

    def __init__(self, base: ShowBase, session: Session, key_help: KeyHelp) -> None:
        self._base, self._session, self.key_help = base, session, key_help
        self.map = MapCard(base)
        self._variometer = Variometer(base)
        self._readout = Panel(base, anchor=(0, 0), least_width_em=15)
        self._keys = Panel(base, anchor=(0, 0)), Panel(base, anchor=(1, 0))
        self._key_rows = key_help.columns(bundled_scenarios())
        self._effects = EffectsPanel(base, key_help.name("more_effects"))
        self._notice = session.notice
        self.designer: ScenarioEditor | None = None  # made when first asked for
        self.on_top: Literal["keys", "designer"] | None = None
        self._readout_shown = True
        self._due_s = 0.0

    @property
    def typing(self) -> bool:
        return self.designer is not None and self.designer.typing

    def toggle(self, card: Literal["keys", "designer"]) -> None:
        self.on_top = None if self.on_top == card else card

    def toggle_readout(self) -> None:
        self._readout_shown = not self._readout_shown

    def cycle_effects(self) -> None:
        self.on_top = None
        self._effects.cycle()

    def turn_effects_page(self) -> None:
        self.on_top = None
        self._effects.turn_page()

    def renew(self) -> None:
        """Make the next `show` bring all text up to date."""
        self._due_s = 0.0

    def hide(self) -> None:
        """Clear the picture until the next `show`."""
        for part in (*self._texts(), self.map, self._variometer, self._notice):
            part.hide()
        if self.designer:
            self.designer.hide()
        self.renew()

    def show(self, frames_per_s: float) -> None:
        """Call it in each frame."""
        world, pilot = self._session.world, self._session.pilot
        if self.map.reach_m and self.on_top != "keys":
            self.map.show(world, pilot.flight)
        else:
            self.map.hide()
        if pilot.glider and self.on_top != "keys":
            self._variometer.show(pilot.glider)
        else:
            self._variometer.hide()
        if self.on_top == "designer":
            self._designer().show()
        elif self.designer:
            self.designer.hide()
        if time.monotonic() >= self._due_s:
            self._due_s = time.monotonic() + _INTERVAL_S
            self._show_text(frames_per_s)

    def _texts(self) -> tuple[Panel | EffectsPanel, ...]:
        return self._readout, *self._keys, self._effects

    def _designer(self) -> "ScenarioEditor":
        from acron.viewer.editor.panel import ScenarioEditor

        self.designer = self.designer or ScenarioEditor(self._base, self._session)
        return self.designer

    def _show_text(self, frames_per_s: float) -> None:
        session, flight = self._session, self._session.pilot.flight
        for part in self._texts():
            part.hide()
        self._notice.show()
        if self.on_top == "keys":
            titles = "Keys", "Scenarios, and more"
            for panel, title, rows in zip(self._keys, titles, self._key_rows, strict=True):
                panel.show(title, rows)
        elif self._effects.units and not self.on_top:
            self._effects.show(session.world, flight.position_m)
        elif self._readout_shown and not self.on_top:
            lagging = session.stage.weather.lagging
            self._readout.show(
                *readout(session.world, session.director, flight, lagging, frames_per_s)
            )
