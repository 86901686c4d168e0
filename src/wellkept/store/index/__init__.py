"""The caches for search, which anyone may delete."""
