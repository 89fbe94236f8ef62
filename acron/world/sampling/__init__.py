"""`World.sample`: the pipeline of kernels that gives the conditions at points."""
