"""Wind, rain, thunder and the variometer's tone, all synthesised."""
