"""Installing the plugin in DSH's profiles, and checking it."""
