"""Reading a user's glTF model, in its rest pose.

panda3d-gltf is not used for this: it crashes on strips and fans, misreads quantized and sparse
data, and checks nothing.
"""

from acron.viewer.gltf.scene import read_gltf

__all__ = ["read_gltf"]
