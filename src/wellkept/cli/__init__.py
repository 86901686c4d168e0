"""The `wellkept` command."""

from wellkept.cli.app import main

__all__ = ["main"]
