"""Ranking by meaning, with an optional model."""
