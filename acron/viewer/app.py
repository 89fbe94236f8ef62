"""The interactive viewer: start-up, and the main loop that updates its parts once a frame."""

from concurrent.futures import Future
from pathlib import Path
from typing import NoReturn

from direct.showbase.ShowBase import ShowBase
from panda3d.core import ClockObject, PythonTask

from acron.render.gpu.driver import is_software
from acron.viewer.background import in_background
from acron.viewer.display import open_window
from acron.viewer.flight_log import FlightLog
from acron.viewer.gltf.model import UserModel
from acron.viewer.hud.hud import Hud
from acron.viewer.hud.key_help import KeyHelp
from acron.viewer.hud.toast import Toast
from acron.viewer.input.actions import Actions
from acron.viewer.input.controls import Controls
from acron.viewer.input.keys import KeyBindings
from acron.viewer.loading import start_loading, wait_for, warm_sampling
from acron.viewer.session import Session
from acron.viewer.sound.listener import SoundListener
from acron.viewer.view import Size
from acron.world import Scenario, World

_LONGEST_STEP_S = 0.5  # so that a stalled frame cannot move the camera far
_BEFORE_THE_WEATHER = 1  # task order: after the keys are read, before anything is drawn
_SOFTWARE_FPS, _USUAL_FPS = 20.0, 30.0
_CLOCK = ClockObject.get_global_clock()


def run_viewer(
    scenario: Scenario,
    quality: str | None,
    size: Size | None,
    log_path: Path | None,
    keys: KeyBindings,
    model: UserModel | None,
    muted: bool,
    target_fps: float | None,
) -> NoReturn:
    """Run the viewer until the quit key or the close button raises `SystemExit`.

    `target_fps` is for dynamic resolution: None picks one for the driver, and 0 turns it off.
    """
    base = open_window(size)
    loading = start_loading(lambda: World(scenario), sampled=False)
    for key in keys["quit"]:
        base.accept(key, base.userExit)
    log = FlightLog(log_path) if log_path else None
    world = wait_for(base, loading)
    sampling = in_background("sampling", lambda: warm_sampling(world))
    session = Session(base, world, quality, model, Toast(base))
    for key in keys["quit"]:
        base.ignore(key)
    if target_fps is None:
        target_fps = _SOFTWARE_FPS if is_software(base.win.gsg.driver_renderer) else _USUAL_FPS
    session.scene.weather.target_fps = target_fps or None
    viewer = Viewer(base, session, keys, muted, log, sampling)
    try:
        while True:
            base.task_mgr.step()
    finally:
        viewer.actions.finish_saving()  # after Ctrl+C or a failure; a second Ctrl+C ends it


class Viewer:
    """The per-frame task that updates the camera, the sound, the HUD and the flight log."""

    def __init__(
        self,
        base: ShowBase,
        session: Session,
        keys: KeyBindings,
        muted: bool,
        log: FlightLog | None = None,
        sampling: Future[None] | None = None,
    ) -> None:
        """Start the task. Sound and the HUD wait for `sampling`, which may be compiling kernels."""
        self._session, self._log, self._sampling = session, log, sampling
        self._controls = Controls(base, keys)
        self._listener = SoundListener(muted)
        self.hud = Hud(base, session, KeyHelp(self._controls.keys, self._controls.key_label))
        self.actions = Actions(base, session, self._controls, self.hud, self._listener)
        self._controls.on_press, self._controls.on_close = self.actions.press, self.actions.quit
        session.toast.say(self.hud.key_help.welcome(), seconds=10)
        base.task_mgr.add(self._update, "acron-viewer", sort=_BEFORE_THE_WEATHER)

    def _update(self, task: PythonTask) -> int:
        session, dt_s = self._session, min(_CLOCK.dt, _LONGEST_STEP_S)
        session.poll_loading()
        session.pilot.steer(self._controls, dt_s)
        session.place_camera()
        if not self._sampling or self._sampling.done():
            self._listener.update(dt_s, session.world, session.pilot)
            self.hud.show(_CLOCK.average_frame_rate)
        if self._log:
            self._log.write_if_due(session.world, session.pilot, _CLOCK.average_frame_rate)
        return task.DS_cont
