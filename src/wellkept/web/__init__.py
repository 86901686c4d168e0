"""The Memory page: its files, which DSH serves too, and the server of `wellkept ui`."""

from pathlib import Path

_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}


def page_files() -> dict[str, tuple[str, str]]:
    """Each file's path and media type, by name. `mimetypes` is often wrong about scripts on Windows."""
    files = (path for path in Path(__file__).with_name("page").iterdir() if path.suffix in _TYPES)
    return {path.name: (str(path), f"{_TYPES[path.suffix]}; charset=utf-8") for path in files}
