"""What a press of each key does. Keys that act while held are the pilot's."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import PythonTask

from acron.core.errors import InputError
from acron.render import DEBUG_VIEWS
from acron.viewer.background import in_background
from acron.viewer.capture.pictures import save_screenshot
from acron.viewer.hud.display import Hud
from acron.viewer.input.controls import Controls
from acron.viewer.session import Session
from acron.viewer.sound.listener import Listener
from acron.world import bundled_scenarios, load_world

SAVED_WORLD = Path("quicksave.acron")
_LEAVE_FIELD = ("escape", "tab", "mouse1", "mouse3")  # a click counts only outside the panel


class Actions:
    def __init__(
        self, base: ShowBase, session: Session, controls: Controls, hud: Hud, listener: Listener
    ) -> None:
        self._base, self._session, self._controls = base, session, controls
        self._hud, self._listener = hud, listener
        self._say = session.notice.say
        self._clock_before_gliding = 1.0
        self._saving: Future[None] | None = None
        self._after_saving: list[Callable[[], object]] = []
        self._by_name: dict[str, Callable[[], object]] = {
            "fly_faster": lambda: self._change_speed(+1),
            "fly_slower": lambda: self._change_speed(-1),
            "glider": self._switch_glider,
            "panel": lambda: hud.toggle("designer"),
            "rain": self._switch_rain,
            "clock_slower": lambda: session.director.slow_down(),
            "clock_faster": lambda: session.director.speed_up(),
            "pause": lambda: session.director.toggle_pause(),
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
            self._controls.let_go()
            if key in _LEAVE_FIELD and self._hud.designer:
                self._hud.designer.stop_typing()
            return
        scenarios = dict(zip(self._controls.keys["scenarios"], bundled_scenarios(), strict=False))
        if key in scenarios:
            self._do(partial(self._session.open_scenario, scenarios[key]))
        elif action == "rain" and self._controls.holds("boost"):
            self._do(self._follow_rain_plan)
        elif action in self._by_name:
            self._do(self._by_name[action])

    def quit(self) -> None:
        """For the window's close button, which counts while typing too."""
        self._do(self._by_name["quit"])

    def finish_saving(self) -> None:
        """Wait for any save that is under way, and raise what it raises."""
        saving, self._saving = self._saving, None
        if saving:
            saving.result()

    def _do(self, deed: Callable[[], object]) -> None:
        if self._saving:
            self._after_saving.append(deed)
            return
        try:
            deed()
        except InputError as error:
            self._say(str(error))
        self._hud.renew()

    def _change_speed(self, gears: int) -> None:
        pilot = self._session.pilot
        if not pilot.glider:
            pilot.flight.change_speed(gears)
            self._say(f"Flying speed {pilot.flight.speed_mps:g} m/s")

    def _switch_glider(self) -> None:
        """A glider flies in real time, so a faster clock would blow its thermal away from it."""
        pilot, director = self._session.pilot, self._session.director
        if pilot.glider:
            pilot.leave_glider()
            if director.clock_speed == 1:
                director.set_clock(self._clock_before_gliding, director.paused)
            self._say("Free flight")
        else:
            pilot.launch()
            self._clock_before_gliding = director.clock_speed
            director.set_clock(1, director.paused)
            bank, speed = map(self._hud.key_help.name, ("left right", "forward back"))
            self._say(f"Glider: {bank} bank, {speed} speed")

    def _switch_rain(self) -> None:
        director = self._session.director
        director.toggle_rain(self._session.pilot.flight.position_m)
        self._say("Rain on" if director.manual_rain_mm_h else "Rain off")

    def _follow_rain_plan(self) -> None:
        self._session.director.follow_plan()
        self._say("Rain as planned")

    def _save_world(self) -> None:
        """A save waits for the weather's step. Frames go on, and later keys wait for the save."""
        self._saving = in_background("saving", partial(self._session.world.save, SAVED_WORLD))
        self._base.task_mgr.add(self._follow_saving, "acron-saving")

    def _follow_saving(self, task: PythonTask) -> int:
        if self._saving and not self._saving.done():
            return task.DS_cont
        waiting, self._after_saving = self._after_saving, []
        try:
            self.finish_saving()
        except InputError as error:
            self._say(str(error))  # and drop the keys: they might quit, or leave this world
        else:
            self._say(f"Saved {SAVED_WORLD}")
            for deed in waiting:
                self._do(deed)
        return task.DS_done

    def _load_world(self) -> None:
        self._session.replace_world(lambda: load_world(SAVED_WORLD), f"Loaded {SAVED_WORLD}")

    def _switch_flashes(self) -> None:
        weather = self._session.stage.weather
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
        weather, views = self._session.stage.weather, (None, *DEBUG_VIEWS, None)
        weather.debug_view = views[views.index(weather.debug_view) + 1]
        self._say(f"Debug view: {weather.debug_view or 'off'}")

    def _save_screenshot(self) -> None:
        self._hud.hide()
        self._say(f"Saved {save_screenshot(self._session.stage.weather.picture())}")
