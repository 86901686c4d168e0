"""Changing memory: plan, gate, commit."""
