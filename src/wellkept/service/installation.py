"""How this copy of wellkept was installed, and so which command gives it an extra."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

from wellkept.errors import WellkeptError
from wellkept.locales import _, sentences
from wellkept.rules.commands import shell_line

# Each extra, and the modules that it brings.
_EXTRAS = {
    "dsh": ("deepseek_harness",),
    "semantic": ("huggingface_hub", "numpy", "onnx", "onnxruntime", "safetensors", "tokenizers", "tqdm"),
}


def require_extra(extra: str) -> None:
    if not _has(extra):
        message = _("This needs wellkept's [{extra}] extra.").format(extra=extra)
        raise WellkeptError("MISSING_EXTRA", sentences(message, how_to_add(extra)), extra=extra)


def how_to_add(extra: str) -> str:
    """A sentence that ends in a command. It names the present extras too, which uv would otherwise drop."""
    extras = "[" + ",".join(name for name in _EXTRAS if name == extra or _has(name)) + "]"
    if requirement := _requirement(extras):
        return _("To add it, run: {command}").format(command=shell_line(*_installer(), *requirement))
    sentence = _("To add it, run this in a clone of wellkept: {command}")
    return sentence.format(command=shell_line(*_installer(), f".{extras}"))


def is_temporary() -> bool:
    """Whether it lies in a cache that may be emptied, as under `uvx` and `pipx run`."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)


def _has(extra: str) -> bool:
    return all(map(find_spec, _EXTRAS[extra]))


def _installer() -> list[str]:
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return ["uv", "tool", "install"]
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return ["pipx", "install", "--force"]
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    return ["uv", "pip", "install", "--python", sys.executable]


def _requirement(extras: str) -> list[str] | None:
    """Where the installer got wellkept, unless that is gone. No index has it, so its name would not do."""
    # Both are slow to load, and every search by meaning passes through this module.
    from importlib.metadata import distribution
    from urllib.request import url2pathname

    origin = json.loads(distribution("wellkept").read_text("direct_url.json") or "{}")
    url = origin.get("url", "")
    if repository := origin.get("vcs_info"):
        revision = "@" + repository["requested_revision"] if "requested_revision" in repository else ""
        url = f"{repository['vcs']}+{url}{revision}"
    if not url.startswith("file:"):
        return [f"wellkept{extras} @ {url}"] if url else None
    path = Path(url2pathname(url.removeprefix("file:")))
    editable = ["--editable"] if origin.get("dir_info", {}).get("editable") else []
    return [*editable, f"{path}{extras}"] if path.exists() else None
