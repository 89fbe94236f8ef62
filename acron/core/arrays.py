"""Type aliases for the NumPy arrays that packages pass to one another."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

Record: TypeAlias = Any  # one row of a structured array; kernels read its fields as attributes
Records: TypeAlias = NDArray[np.void]
