"""Other units, in metres and seconds."""

HOUR_S = 3600.0
DAY_S = 86_400.0
FOOT_M = 0.3048
KNOT_MPS = 0.514444
