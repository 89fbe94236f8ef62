"""The inputs of the cloud ray march, its shadow volumes and its temporal reprojection."""
