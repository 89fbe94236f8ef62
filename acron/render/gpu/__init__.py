"""Render targets, textures, uniforms and shader programs."""
