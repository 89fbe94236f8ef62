"""Units that reports and documents come in."""

FOOT_M = 0.3048
KNOT_MPS = 0.514444
