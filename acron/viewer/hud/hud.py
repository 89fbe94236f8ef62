"""The HUD's layout: which of its panels are shown, and when they are refreshed."""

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
    from acron.viewer.editor.editor import ScenarioEditor

_INTERVAL_S = 0.25  # between refreshes of the text


class Hud:
    """The HUD. The key help, editor, effects and readout share a corner, in that precedence."""

    def __init__(self, base: ShowBase, session: Session, key_help: KeyHelp) -> None:
        self._base, self._session, self.key_help = base, session, key_help
        self.map = MapCard(base)
        self._variometer = Variometer(base)
        self._readout = Panel(base, anchor=(0, 0), least_width_em=15)
        self._keys = Panel(base, anchor=(0, 0)), Panel(base, anchor=(1, 0))
        self._key_rows = key_help.columns(bundled_scenarios())
        self._effects = EffectsPanel(base, key_help.name("more_effects"))
        self._toast = session.toast
        self.editor: ScenarioEditor | None = None  # made when first asked for
        self.on_top: Literal["keys", "editor"] | None = None
        self._readout_shown = True
        self._due_s = 0.0

    @property
    def typing(self) -> bool:
        return self.editor is not None and self.editor.typing

    def toggle(self, card: Literal["keys", "editor"]) -> None:
        self.on_top = None if self.on_top == card else card

    def toggle_readout(self) -> None:
        self._readout_shown = not self._readout_shown

    def cycle_effects(self) -> None:
        self.on_top = None
        self._effects.cycle()

    def turn_effects_page(self) -> None:
        self.on_top = None
        self._effects.turn_page()

    def invalidate(self) -> None:
        """Make the next `show` bring all text up to date."""
        self._due_s = 0.0

    def hide(self) -> None:
        """Hide the whole HUD until the next `show`."""
        for part in (*self._texts(), self.map, self._variometer, self._toast):
            part.hide()
        if self.editor:
            self.editor.hide()
        self.invalidate()

    def show(self, frames_per_s: float) -> None:
        """Update the parts that are shown. Call it each frame."""
        world, pilot = self._session.world, self._session.pilot
        if self.map.half_width_m and self.on_top != "keys":
            self.map.show(world, pilot.camera)
        else:
            self.map.hide()
        if pilot.glider and self.on_top != "keys":
            self._variometer.show(pilot.glider)
        else:
            self._variometer.hide()
        if self.on_top == "editor":
            self._ensure_editor().show()
        elif self.editor:
            self.editor.hide()
        if time.monotonic() >= self._due_s:
            self._due_s = time.monotonic() + _INTERVAL_S
            self._show_text(frames_per_s)

    def _texts(self) -> tuple[Panel | EffectsPanel, ...]:
        return self._readout, *self._keys, self._effects

    def _ensure_editor(self) -> "ScenarioEditor":
        from acron.viewer.editor.editor import ScenarioEditor

        self.editor = self.editor or ScenarioEditor(self._base, self._session)
        return self.editor

    def _show_text(self, frames_per_s: float) -> None:
        session, camera = self._session, self._session.pilot.camera
        for part in self._texts():
            part.hide()
        self._toast.show()
        if self.on_top == "keys":
            titles = "Keys", "Scenarios, and more"
            for panel, title, rows in zip(self._keys, titles, self._key_rows, strict=True):
                panel.show(title, rows)
        elif self._effects.units and not self.on_top:
            self._effects.show(session.world, camera.position_m)
        elif self._readout_shown and not self.on_top:
            lagging = session.scene.weather.lagging
            self._readout.show(
                *readout(session.world, session.weather_controls, camera, lagging, frames_per_s)
            )
