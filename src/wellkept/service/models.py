"""The model for search by meaning: where it is kept, and how it gets there. Nothing else uses the network."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Progress
from wellkept.rules.filters import Filter
from wellkept.service.client import Client, enter
from wellkept.service.installation import require_extra
from wellkept.service.recall import embeddings
from wellkept.store import files
from wellkept.store.index.cache import UNREADABLE
from wellkept.store.store import Store

_WEIGHTS = "model.safetensors"
_EXPORTED = ("onnx/model.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"


class _Pooling(msgspec.Struct):
    pooling_mode_mean_tokens: bool = True


class Status(msgspec.Struct, frozen=True):
    model: str
    ready: bool
    entries: int
    embedded: int = 0
    reason: str = ""  # why it is not ready


def status(memory: Client) -> Status:
    model = memory.config.semantic.model
    with enter(memory) as access:
        entries = access.ledger.entries.count(Filter(access.view))
    try:
        _require_model(access.store)
    except WellkeptError as error:
        return Status(model, False, entries, reason=error.message)
    if not memory.config.semantic.enabled:
        return Status(model, False, entries, reason=_("The setting `semantic.enabled` is false."))
    with suppress(*UNREADABLE), embeddings.opened(access.store) as vectors:
        return Status(model, True, entries, max(0, entries - vectors.count_waiting(access.view)))
    return Status(model, True, entries)


def embed_all(memory: Client, progress: Progress) -> None:
    """Embed now what would be embedded in the background."""
    with enter(memory) as access:
        store = access.store
        store.require_writable()
        _require_model(store)
        with embeddings.opened(store) as vectors:
            total = vectors.count_waiting(access.view)
            for done, _step in enumerate(embeddings.embed(store, vectors, access.view), 1):
                progress(_("Embedding"), min(done, total), total)


def _require_model(store: Store) -> None:
    require_extra("semantic")
    if not embeddings.model_folder(store.home, store.config.semantic.model).is_dir():
        message = _("The model is not here yet. Run `wellkept semantic download`.")
        raise WellkeptError("MISSING_EXTRA", message)
    try:
        embeddings.encoder(store)
    except Exception as error:  # the runtime's errors share no narrower class
        message = _("The model does not load ({cause}). Run `wellkept semantic download` again.")
        raise WellkeptError("MISSING_EXTRA", message.format(cause=error)) from None


def download(home: Path, model: str, progress: Progress) -> None:
    """Fetch a model by its hub name, or read it from a folder, and prepare it. A failure leaves nothing."""
    require_extra("semantic")
    target = embeddings.model_folder(home, model)
    files.make_folder(target.parent)
    with tempfile.TemporaryDirectory(prefix=files.TEMP_PREFIX, dir=target.parent) as scratch:
        source = home / Path(model).expanduser()
        if not source.is_dir():
            source = Path(scratch, "published")
            _fetch(model, source, progress)
        prepared = Path(scratch, "prepared")
        prepared.mkdir(0o700)
        progress(_("Preparing the model"), 0, 1)
        try:
            _prepare(source, prepared)
        except Exception as error:  # the parsers of four formats share no narrower class
            message = _("The model {model} cannot be used: {cause}")
            raise WellkeptError("INVALID_CONFIG", message.format(model=model, cause=error)) from None
        shutil.rmtree(target, ignore_errors=True)
        prepared.rename(target)


def _fetch(model: str, folder: Path, progress: Progress) -> None:
    os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    import huggingface_hub
    from tqdm import tqdm

    from wellkept.search.semantic.encoder import TOKENIZER_FILE

    label = _("Downloading the model (MB)")

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, total=options.get("total"), disable=True)

        def update(self, n: float = 1) -> None:
            self.n += n
            if (self.total or 0) > 20_000_000:
                progress(label, int(self.n // 10**6), self.total // 10**6)

    try:
        offered = huggingface_hub.list_repo_files(model)
        weights = [name for name in (_WEIGHTS, *_EXPORTED) if name in offered][:1]
        for name in ("config.json", TOKENIZER_FILE, _POOLING, *weights):
            if name in offered:
                huggingface_hub.hf_hub_download(model, name, local_dir=folder, tqdm_class=Bar)
    except Exception as error:  # its HTTP client's errors come through as they are
        message = _(
            "{model} is not a folder and could not be downloaded: {cause}\n"
            "Check `semantic.model` and the network. HF_ENDPOINT may name a mirror."
        )
        raise WellkeptError("INSTALL_FAILED", message.format(model=model, cause=error)) from None


def _prepare(source: Path, target: Path) -> None:
    from wellkept.search.semantic import bert
    from wellkept.search.semantic.encoder import MODEL_FILE, TOKENIZER_FILE, Encoder

    pooling = source / _POOLING
    settings = pooling.read_bytes() if pooling.exists() else b"{}"
    if not msgspec.json.decode(settings, type=_Pooling).pooling_mode_mean_tokens:
        raise ValueError(_("Only models with mean pooling are supported."))
    shutil.copyfile(source / TOKENIZER_FILE, target / TOKENIZER_FILE)
    if exported := [source / name for name in _EXPORTED if (source / name).exists()]:
        shutil.copyfile(exported[0], target / MODEL_FILE)
    else:
        shape = msgspec.json.decode((source / "config.json").read_bytes(), type=bert.Shape)
        if (shape.model_type, shape.hidden_act) != ("bert", "gelu"):
            raise ValueError(_("Only BERT weights can be converted. Other models need a model.onnx."))
        bert.convert(shape, source / _WEIGHTS, target / MODEL_FILE)
    Encoder(target).encode("trial")
    for file in target.iterdir():
        file.chmod(0o600)
