"""The bytes that a host writes to a hook."""

from contextlib import suppress

TYPE_CHECKING = False  # the prefilter loads this module, and `typing` is slow to import
if TYPE_CHECKING:
    from typing import Any, BinaryIO

MAX_BYTES = 32_000_000  # an event carries its tool's whole result
PROBE = b"wellkept doctor"  # input that only asks whether the hook runs


def read(stream: "BinaryIO") -> bytes:
    """Any excess is read too, because a host takes a broken pipe for a failure."""
    data = b""
    with suppress(OSError):
        data = stream.read(MAX_BYTES)
        while stream.read(1 << 20):
            pass
    return data


def decode(data: bytes) -> "Any":
    """JavaScript can cut a text inside a surrogate pair, which only the standard library's parser accepts."""
    import json

    return json.loads(data.decode("utf-8-sig", "replace").strip() or "{}")
