"""Figures. Blue is a supervisor, orange the metric, green the strong model, purple a student."""
