"""Bringing memory to a session."""
