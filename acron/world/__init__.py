"""A scenario in, snapshots and samples out."""

from acron.core.conditions import Conditions
from acron.scenario.reader import bundled_scenarios, load_scenario
from acron.scenario.schema import Scenario
from acron.scenario.writer import save_scenario
from acron.storms.lightning import Strike
from acron.world.sampling.ground import Ground
from acron.world.snapshot import Snapshot
from acron.world.world import World, load_world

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
