"""Wind by place and height, orographic lift, and the history of advection."""
