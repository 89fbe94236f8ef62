"""Unit conversions to metres and seconds, the earth's radius, and the simulation's time step."""

HOUR_S = 3600.0
DAY_S = 86_400.0
FOOT_M = 0.3048
KNOT_MPS = 0.514444

EARTH_RADIUS_M = 6_371_000.0
TICK_S = 60.0  # the site model commits a step at each multiple of this on the clock
