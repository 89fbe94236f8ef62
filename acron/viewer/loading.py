"""Builds a world on a thread, so that the window stays alive while kernels compile."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, wait

from direct.showbase.ShowBase import ShowBase
from numba.extending import is_jitted

from acron.render import warm_up
from acron.viewer.background import in_background
from acron.viewer.panel import Panel
from acron.world import World


def start_loading(make: Callable[[], World]) -> Future[World]:
    """Start to make a world, and all that the renderer needs to draw it."""

    def load() -> World:
        world = make()
        world.sample(world.scenario.camera.position_m)  # the HUD's kernels
        warm_up(world)
        return world

    return in_background("loading", load)


def wait_for(base: ShowBase, loading: Future[World]) -> World:
    """Show how far the loading has come, and keep answering the window."""
    base.set_background_color(0.13, 0.19, 0.27)
    panel = Panel(base, anchor=(0.5, 0.5), least_width_em=24)
    while not loading.done():
        compiled, kernels = _compile_progress()
        if compiled:
            rows = [
                ("", f"Compiling for this machine: kernel {compiled} of {kernels}"),
                ("", "This happens once. Later starts take seconds."),
            ]
            panel.show("acron", rows, compiled / kernels)
        else:
            panel.show("acron", [("", "Making the weather")])
        base.task_mgr.step()
        panel.check()
        wait([loading], timeout=0.1)
    panel.destroy()
    return loading.result()


def _compile_progress() -> tuple[int, int]:
    """How many kernels this process has had to compile so far, and how many acron has."""
    kernels = {
        value
        for name, module in list(sys.modules.items())
        if name.startswith("acron.")
        for value in list(vars(module).values())
        if is_jitted(value)
    }
    return sum(bool(kernel.stats.cache_misses) for kernel in kernels), len(kernels)
