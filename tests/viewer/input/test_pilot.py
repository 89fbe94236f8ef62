import pytest

from acron import World, load_scenario
from acron.viewer.input.pilot import Pilot
from acron.viewer.view import Pose


class Held:
    """Controls with some actions held down."""

    def __init__(self, *actions):
        self.holds = actions.__contains__

    def axis(self, positive, negative):
        return self.holds(positive) - self.holds(negative)

    def look_deg(self, dt_s):
        return 60 * dt_s * self.axis("look_right", "look_left"), 0


def fly(pilot, seconds, *actions):
    for _ in range(round(seconds * 10)):
        pilot.steer(Held(*actions), 0.1)


def flat_world(elevation_m=0):
    calm = {"terrain.kind": "flat", "site.wind_mps": 0, "site.clouds": "clear"}
    return World(load_scenario("night", calm | {"terrain.elevation_m": elevation_m}))


@pytest.fixture
def pilot():
    pilot = Pilot(flat_world(), Pose(0, 0, 20, 0, 0))
    pilot.launch()
    return pilot


def test_a_low_launch_is_towed_and_the_bank_stays_until_it_is_levelled(pilot):
    fly(pilot, 1, "right")
    assert pilot.camera.above_ground_m == pytest.approx(600, abs=3)
    fly(pilot, 4)
    assert pilot.roll_deg == pytest.approx(30, abs=1)
    assert 45 < pilot.camera.bearing_deg < 65
    fly(pilot, 0.9, "left")
    fly(pilot, 1)
    assert pilot.roll_deg == pytest.approx(0, abs=1)


def test_the_head_turns_without_the_glider_and_comes_back(pilot):
    fly(pilot, 1, "look_right")
    assert pilot.camera.bearing_deg - pilot.glider.heading_deg == pytest.approx(60)
    fly(pilot, 3)
    assert pilot.camera.bearing_deg - pilot.glider.heading_deg == pytest.approx(0, abs=0.1)


def test_the_glider_keeps_its_height_over_a_site_that_rises(pilot):
    fly(pilot, 0.1)
    pilot.move_to_world(flat_world(2000))
    fly(pilot, 0.1)
    assert pilot.camera.position_m[2] == pytest.approx(2600, abs=1)


def test_a_glider_that_has_landed_stays_down_in_another_world(pilot):
    pilot.glider.move_to(0, 0, 2)
    fly(pilot, 3)
    pilot.move_to_world(flat_world(50))
    fly(pilot, 1)
    assert pilot.glider.landed
    assert pilot.glider.position_m[2] == 51
