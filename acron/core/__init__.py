"""What every package shares: conditions, settings, random numbers, errors, files and kernels."""
