"""The checks of `wellkept doctor`. None of them changes anything."""
