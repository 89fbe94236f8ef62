"""What a press of each key does. Keys that act while held are read in `pilot.py`."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import PythonTask

from acron.core.errors import InputError
from acron.render import DEBUG_VIEWS
from acron.viewer.background import in_background
from acron.viewer.capture.image_files import save_screenshot
from acron.viewer.hud.hud import Hud
from acron.viewer.input.controls import Controls
from acron.viewer.session import Session
from acron.viewer.sound.listener import SoundListener
from acron.world import bundled_scenarios, load_world

SAVED_WORLD = Path("quicksave.acron")
_LEAVE_FIELD = ("escape", "tab", "mouse1", "mouse3")  # a click counts only outside the panel


class Actions:
    """The handlers of key presses, by the names of their actions in `config/keys.toml`."""

    def __init__(
        self,
        base: ShowBase,
        session: Session,
        controls: Controls,
        hud: Hud,
        listener: SoundListener,
    ) -> None:
        self._base, self._session, self._controls = base, session, controls
        self._hud, self._listener = hud, listener
        self._say = session.toast.say
        self._clock_before_gliding = 1.0
        self._saving: Future[None] | None = None
        self._after_saving: list[Callable[[], object]] = []
        self._by_name: dict[str, Callable[[], object]] = {
            "fly_faster": lambda: self._change_speed(+1),
            "fly_slower": lambda: self._change_speed(-1),
            "glider": self._switch_glider,
            "panel": lambda: hud.toggle("editor"),
            "rain": self._switch_rain,
            "clock_slower": lambda: session.weather_controls.slow_down(),
            "clock_faster": lambda: session.weather_controls.speed_up(),
            "pause": lambda: session.weather_controls.toggle_pause(),
            "save_world": self._save_world,
            "load_world": self._load_world,
            "map": hud.map.cycle,
            "effects": hud.cycle_effects,
            "more_effects": hud.turn_effects_page,
            "flashes": self._switch_flashes,
            "mute": self._switch_sound,
            "debug_view": self._next_debug_view,
            "screenshot": self._save_screenshot,
            "readout": hud.toggle_readout,
            "help": lambda: hud.toggle("keys"),
            "quit": base.userExit,
        }

    def press(self, action: str, key: str) -> None:
        if self._hud.typing:
            self._controls.release_keys()
            if key in _LEAVE_FIELD and self._hud.editor:
                self._hud.editor.stop_typing()
            return
        scenarios = dict(zip(self._controls.keys["scenarios"], bundled_scenarios(), strict=False))
        if key in scenarios:
            self._run(partial(self._session.open_scenario, scenarios[key]))
        elif action == "rain" and self._controls.holds("boost"):
            self._run(self._follow_rain_plan)
        elif action in self._by_name:
            self._run(self._by_name[action])

    def quit(self) -> None:
        """Handle the window's close button, which works while typing too."""
        self._run(self._by_name["quit"])

    def finish_saving(self) -> None:
        """Wait for any save that is under way, and raise what it raises."""
        saving, self._saving = self._saving, None
        if saving:
            saving.result()

    def _run(self, callback: Callable[[], object]) -> None:
        if self._saving:
            self._after_saving.append(callback)
            return
        try:
            callback()
        except InputError as error:
            self._say(str(error))
        self._hud.invalidate()

    def _change_speed(self, steps: int) -> None:
        pilot = self._session.pilot
        if not pilot.glider:
            pilot.camera.change_speed(steps)
            self._say(f"Flying speed {pilot.camera.speed_mps:g} m/s")

    def _switch_glider(self) -> None:
        """Enter or leave the glider.

        Gliding sets real time, or thermals would drift away from it.
        """
        pilot, weather_controls = self._session.pilot, self._session.weather_controls
        if pilot.glider:
            pilot.leave_glider()
            if weather_controls.clock_speed == 1:
                weather_controls.set_clock(self._clock_before_gliding, weather_controls.paused)
            self._say("Free flight")
        else:
            pilot.launch()
            self._clock_before_gliding = weather_controls.clock_speed
            weather_controls.set_clock(1, weather_controls.paused)
            bank, speed = map(self._hud.key_help.name, ("left right", "forward back"))
            self._say(f"Glider: {bank} bank, {speed} speed")

    def _switch_rain(self) -> None:
        weather_controls = self._session.weather_controls
        weather_controls.toggle_rain(self._session.pilot.camera.position_m)
        self._say("Rain on" if weather_controls.manual_rain_mm_h else "Rain off")

    def _follow_rain_plan(self) -> None:
        self._session.weather_controls.follow_plan()
        self._say("Rain as planned")

    def _save_world(self) -> None:
        """Save on a thread, as a save waits for the weather's step.

        Later keys wait for the save.
        """
        self._saving = in_background("saving", partial(self._session.world.save, SAVED_WORLD))
        self._base.task_mgr.add(self._poll_saving, "acron-saving")

    def _poll_saving(self, task: PythonTask) -> int:
        if self._saving and not self._saving.done():
            return task.DS_cont
        waiting, self._after_saving = self._after_saving, []
        try:
            self.finish_saving()
        except InputError as error:
            self._say(str(error))  # and drop the keys: they might quit, or leave this world
        else:
            self._say(f"Saved {SAVED_WORLD}")
            for callback in waiting:
                self._run(callback)
        return task.DS_done

    def _load_world(self) -> None:
        self._session.replace_world(lambda: load_world(SAVED_WORLD), f"Loaded {SAVED_WORLD}")

    def _switch_flashes(self) -> None:
        weather = self._session.scene.weather
        weather.flashes = not weather.flashes
        self._say("Lightning flashes on" if weather.flashes else "Lightning flashes off")

    def _switch_sound(self) -> None:
        player = self._listener.player
        player.muted = not player.muted
        if player.muted:
            self._say("Sound off")
        else:
            self._say("Sound on" if player.has_device else "No sound: no audio device was found")

    def _next_debug_view(self) -> None:
        weather, views = self._session.scene.weather, (None, *DEBUG_VIEWS, None)
        weather.debug_view = views[views.index(weather.debug_view) + 1]
        self._say(f"Debug view: {weather.debug_view or 'off'}")

    def _save_screenshot(self) -> None:
        self._hud.hide()
        self._say(f"Saved {save_screenshot(self._session.scene.weather.picture())}")
