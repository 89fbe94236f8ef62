"""Building voxel clouds: metaballs, signed distance fields and self-shadowing."""
