"""Runs the real DSH in a given home, with the scripted model and with nothing that leaves the machine."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from deepseek_harness import DeepSeekHarness

from wellkept.hosts.dsh.demo.scripted import ScriptedModel

Row = Mapping[str, Any]

_ROWS_THAT_GO_ONLINE = (
    "session-telemetry-otel",
    "session-log-deepseek",
    "plugin-package-inventory-deepseek",
    "web-search-deepseek",
    "web-deepseek-api",
    "web-fetch-http",
)


class Harness:
    """One DSH home and its model. The home's parent serves as the user's home folder."""

    model_type = ScriptedModel

    def __init__(self, home: Path, native_cache: Path | None = None) -> None:
        self.home = home
        self.model = self.model_type()
        self.env = {
            "HOME": str(home.parent),
            "USERPROFILE": str(home.parent),
            "DSH_HOME": str(home),
            "DSH_PERMISSION_MODE": "workspace-write",
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_BASE_URL": self.model.url,
            "DEEPSEEK_API_KEY": "scripted",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
            # DSH unpacks 80 MB of native modules here.
            "PKG_NATIVE_CACHE_PATH": str(native_cache or home.parent / "native"),
        }
        self._open = ExitStack()

    def __enter__(self) -> Self:
        self._open.enter_context(self.model)
        return self

    def __exit__(self, *_exception: object) -> None:
        self._open.close()

    def patch(self, rows: Sequence[Row] = ()) -> str:
        """A file for `dsh --patch` that keeps DSH offline, then applies `rows`."""
        every_row = [*({"id": row, "disabled": True} for row in _ROWS_THAT_GO_ONLINE), *rows]
        path = Path(self._open.enter_context(TemporaryDirectory()), "offline.yml")
        path.write_text(json.dumps(every_row), encoding="utf-8")
        return str(path)

    @contextmanager
    def sdk(
        self,
        workspace: Path,
        *,
        rows: Sequence[Row] = (),
        env: Mapping[str, str] | None = None,
        **options: Any,
    ) -> Iterator[DeepSeekHarness]:
        """A running DSH whose sessions start in `workspace`. `options` are the SDK's own."""
        dsh = DeepSeekHarness(
            cwd=str(workspace),
            patches=(self.patch(rows),),
            env={**self.env, **(env or {})},
            **{"initialize_timeout_seconds": 120, "shutdown_timeout_seconds": 5, **options},
        )
        dsh.client.start()
        # The SDK ends its process but leaves the pipes open; leaving the Popen closes them.
        with dsh.client._proc, dsh:
            yield dsh


def stderr_of(dsh: DeepSeekHarness) -> str:
    """DSH's warnings. It reports a plugin that failed to load nowhere else."""
    return "\n".join(dsh.client._stderr_lines)
