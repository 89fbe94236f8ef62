"""A scenario in, snapshots and samples out."""

from acron.core.conditions import Conditions
from acron.world.ground import Ground
from acron.world.lightning import Strike
from acron.world.reader import bundled_scenarios, load_scenario
from acron.world.scenario import Scenario
from acron.world.snapshot import Snapshot
from acron.world.world import World, load_world
from acron.world.writer import save_scenario

__all__ = [
    "Conditions",
    "Ground",
    "Scenario",
    "Snapshot",
    "Strike",
    "World",
    "bundled_scenarios",
    "load_scenario",
    "load_world",
    "save_scenario",
]
