"""The figures of the lab. They show percentages and points, never the centred coding."""
