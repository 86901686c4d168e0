"""The past: reading, reverting, erasing and checking it."""
