"""The ledger's history: `log`, `undo`, `purge` and `verify`."""
