"""Compiles kernels with numba. Only this package may import numba or llvmlite."""
