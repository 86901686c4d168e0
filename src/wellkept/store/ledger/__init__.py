"""The SQLite database of approved text, history and inbox."""
