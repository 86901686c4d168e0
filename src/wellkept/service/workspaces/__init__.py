"""One project under several folders."""
