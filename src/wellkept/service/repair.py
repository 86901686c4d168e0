"""Repairs for a store that does not open, because its vault is lost or its ledger is damaged."""

from contextlib import closing
from pathlib import Path

from wellkept.config import Config
from wellkept.errors import WellkeptError
from wellkept.model import Caller
from wellkept.service.client import Client, enter
from wellkept.service.history.verify import ledger_faults
from wellkept.store.store import Store


def start_vault_again(home: Path, config: Config) -> None:
    """Create an empty vault in place of a lost one. Its entries then count as missing and can be restored."""
    with closing(Store(home, config)) as store, store.use(), store.locked():
        store.require_writable()
        store.create_vault()


def set_damaged_ledger_aside(home: Path, config: Config, owner: Caller) -> bool:
    """False if the ledger is sound. Otherwise the next use builds a new one from what can be read of it."""
    store = Store(home, config)
    try:
        with Client(store, owner, None) as client, enter(client, look=False) as access:
            if not ledger_faults(access):
                return False
    except WellkeptError as error:
        if error.code != "STORE_CORRUPT":
            raise
    store.set_ledger_aside()
    return True
