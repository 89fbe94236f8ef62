"""Compiling kernels with numba. Only this package may use numba's and llvmlite's internals."""
