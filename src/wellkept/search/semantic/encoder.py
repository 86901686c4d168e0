"""Texts as vectors, from a model folder that `wellkept semantic download` prepared."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

WINDOW = 126  # tokens that the model sees at once, besides its two marks; it was trained on no more
MAX_WINDOWS = 8
MODEL_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"


def load_runtime() -> Any:
    """ONNX Runtime with its telemetry off. It reads the variable once, when it is imported."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Encoder:
    def __init__(self, folder: Path) -> None:
        runtime = load_runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # it works beside a person's editor and compiler
        self._session = runtime.InferenceSession(folder / MODEL_FILE, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE)).compile()

    def encode(self, text: str, windows: int = MAX_WINDOWS) -> np.ndarray:
        """One unit vector for each stretch of the text, from its start."""
        readable = text[: windows * WINDOW * 8].encode("utf-8", "replace").decode("utf-8")
        first, *tokens, last = self._tokenizer.encode(readable, padding=None, truncation=None).ids
        # A short last stretch is read together with what comes before it.
        starts = [min(start, max(0, len(tokens) - WINDOW)) for start in range(0, len(tokens) or 1, WINDOW)]
        return np.stack([self._vector([first, *tokens[at : at + WINDOW], last]) for at in starts[:windows]])

    def _vector(self, tokens: list[int]) -> np.ndarray:
        ids = np.array([tokens], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        by_token = self._session.run(
            None, {each.name: inputs[each.name] for each in self._session.get_inputs()}
        )[0]
        mean: np.ndarray = by_token.reshape(len(tokens), -1).mean(axis=0)
        mean /= np.linalg.norm(mean)
        return mean
