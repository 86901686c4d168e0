"""The Python process behind the DSH plugin."""
