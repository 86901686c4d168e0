"""The hosts' records of their sessions. None is a stable format, so unknown rows are skipped."""
