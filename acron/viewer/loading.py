"""The loading screen, and building a world on a thread so that the window stays responsive."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

from direct.showbase.ShowBase import ShowBase

from acron.core.jit.kernels import WORKERS
from acron.core.jit.progress import compile_progress, watching_compiles
from acron.render import warm_up
from acron.viewer.background import in_background, start_precompiling
from acron.viewer.scenery import prepare_land, read_assets
from acron.viewer.ui.panel import Panel
from acron.world import World

_REDRAW_S = 0.25


def start_loading(make: Callable[[], World], sampled: bool = True) -> Future[World]:
    """Start to build a world and warm up its rendering; if `sampled`, its sampling too."""

    def load() -> World:
        world = make()
        land = in_background("land", partial(prepare_land, world.scenario.terrain.land))
        warm_up(world)
        if sampled:
            warm_sampling(world)
        land.result()
        return world

    return in_background("loading", load)


def warm_sampling(world: World) -> None:
    """Take one sample, which loads or compiles the sampling kernels."""
    world.sample(world.scenario.camera.position_m)


def wait_for(base: ShowBase, loading: Future[World]) -> World:
    """Show the loading screen and handle window events until the world is ready."""
    base.set_background_color(0.13, 0.19, 0.27)
    panel = Panel(base, anchor=(0.5, 0.5), least_width_em=24)
    panel.show("acron", [("", "Making the weather")])
    with watching_compiles() as is_compiling:
        base.task_mgr.step()
        read_assets()
        while not loading.done():
            if is_compiling():
                if WORKERS > 1:
                    start_precompiling()
                compiled, kernels = compile_progress()
                rows = [
                    ("", f"Compiling for this machine: kernel {compiled} of {kernels}"),
                    ("", "This happens once. Later starts take seconds."),
                ]
                panel.show("acron", rows, compiled / kernels)
            base.task_mgr.step()
            panel.check()
            wait([loading], timeout=_REDRAW_S)
    panel.destroy()
    return loading.result()
