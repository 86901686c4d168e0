"""Questions about the store's health. None changes anything."""
