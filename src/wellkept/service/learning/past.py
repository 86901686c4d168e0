"""The past sessions that a caller may read.

They are those of its workspace and preset, from its own host and from the hosts in `recall.hosts`.
"""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import get_args

from msgspec import Struct

from wellkept.config import HostName
from wellkept.formats import folders
from wellkept.formats.transcripts import reader
from wellkept.formats.transcripts.transcript import Header, Transcript
from wellkept.model import SHARED
from wellkept.service.client import Client, enter


class Dsh(Struct, frozen=True):
    """What only a running DSH knows of its profile."""

    root: str = ""  # the folder of its sessions
    default_preset: str = "standard"  # its entries are the shared ones


class Past:
    """Transcripts are read outside `enter`, because reading can take a second and would block other calls."""

    def __init__(self, client: Client, dsh: Dsh | None = None) -> None:
        self._client, self._dsh = client, dsh or Dsh()
        self.hosts = sorted({client.caller.host, *client.config.recall.hosts} - {""})

    def headers(self, since: int = 0, hosts: Collection[str] | None = None) -> list[Header]:
        """The sessions of this workspace, the most recently active first."""
        hosts = hosts or self.hosts
        found = [each for host in hosts for each in reader.headers(host, self._root(host), since)]
        with enter(self._client, look=False) as access:
            resolve, seen = access.store.workspaces.resolve, access.view.workspaces or ()
            known = (folder for folder in {each.folder for each in found} if _is_path(folder))
            here = {folder for folder in known if resolve(folder).key in seen}
        found = [each for each in found if each.folder in here]
        return sorted(found, key=lambda each: (-each.updated, each.id))

    def read(self, headers: Iterable[Header]) -> Iterator[Transcript]:
        """Another preset's sessions are left out."""
        presets = (SHARED, self._dsh.default_preset, self._client.caller.preset)
        return (each for each in map(reader.read, headers) if each.preset in presets)

    def titles(self, sessions: Collection[str]) -> dict[str, tuple[str, str]]:
        """The host and the title of each session. It is for the person, who may read every host's."""
        with enter(self._client, look=False) as access:
            access.require_person()
        hosts = get_args(HostName) if sessions else ()
        found = (each for host in hosts for each in reader.headers(host, self._root(host), ids=sessions))
        return {each.header.id: (each.header.host, _title(each)) for each in map(reader.read, found)}

    def _root(self, host: str) -> Path:
        if host == "dsh":
            return Path(self._dsh.root or self._client.home / "sessions")
        return folders.as_installed(self._client.home, host)


def _title(transcript: Transcript) -> str:
    return transcript.title or next((message.text for message in transcript.messages if message.typed), "")


def _is_path(folder: str) -> bool:
    return "\0" not in folder and Path(folder).is_absolute()
