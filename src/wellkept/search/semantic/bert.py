"""A BERT sentence encoder's published weights as an 8-bit ONNX model.

Publishers' own ONNX files are missing, or built for one processor; safetensors are always there, and the
usual exporter would bring all of PyTorch.
"""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import onnx
from safetensors.numpy import load_file


class Shape(msgspec.Struct, frozen=True):
    """What the graph needs from a model's config.json."""

    model_type: str
    hidden_act: str
    hidden_size: int
    num_attention_heads: int
    num_hidden_layers: int
    layer_norm_eps: float = 1e-12


def convert(shape: Shape, weights: Path, target: Path) -> None:
    """Write a model that takes one text's token ids and gives a vector for each token."""
    tensors = {name.removeprefix("bert."): value for name, value in load_file(weights).items()}
    onnx.save(_Graph(shape, tensors).model(), target)


def _quantised(values: np.ndarray, axis: int, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Small integers, and the factor for each row or column that restores them."""
    scale = np.maximum(np.maximum(values.max(axis), -values.min(axis)).astype(np.float32), 1e-12) / largest
    scaled = values / np.expand_dims(scale, axis)
    return scaled.round(out=scaled).astype(np.int8), scale


class _Graph:
    def __init__(self, shape: Shape, tensors: dict[str, np.ndarray]) -> None:
        self._shape = shape
        self._tensors = tensors
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def model(self) -> onnx.ModelProto:
        hidden = self._embeddings()
        for layer in range(self._shape.num_hidden_layers):
            hidden = self._layer(f"encoder.layer.{layer}", hidden)
        graph = onnx.helper.make_graph(
            self._nodes,
            "encoder",
            [onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [1, "tokens"])],
            [onnx.helper.make_tensor_value_info(hidden, onnx.TensorProto.FLOAT, ["tokens", None])],
            self._constants,
        )
        return onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 20)], ir_version=9)

    def _embeddings(self) -> str:
        ids = self._node("Reshape", "input_ids", self._integers(-1))
        rows, scale = _quantised(self._tensors["embeddings.word_embeddings.weight"], 1, 127)
        chosen = self._node("Gather", self._constant(rows), ids)
        words = self._restored(chosen, self._node("Gather", self._float(scale[:, None]), ids))
        # Every token is of the first type, so that type's vector folds into the positions.
        first_type = self._tensors["embeddings.token_type_embeddings.weight"][0]
        table = self._float(self._tensors["embeddings.position_embeddings.weight"] + first_type)
        positions = self._node("Slice", table, self._integers(0), self._node("Shape", ids))
        return self._normalised("embeddings", words, positions)

    def _layer(self, name: str, hidden: str) -> str:
        attended = self._dense(f"{name}.attention.output.dense", self._attention(name, hidden))
        hidden = self._normalised(f"{name}.attention.output", hidden, attended)
        wide = self._node("Gelu", self._dense(f"{name}.intermediate.dense", hidden))
        return self._normalised(f"{name}.output", hidden, self._dense(f"{name}.output.dense", wide))

    def _attention(self, name: str, hidden: str) -> str:
        heads = self._shape.num_attention_heads
        width = self._shape.hidden_size // heads

        def by_head(role: str, order: list[int]) -> str:
            projected = self._dense(f"{name}.attention.self.{role}", hidden)
            split = self._node("Reshape", projected, self._integers(-1, heads, width))
            return self._node("Transpose", split, perm=order)

        scores = self._node("MatMul", by_head("query", [1, 0, 2]), by_head("key", [1, 2, 0]))
        shares = self._node("Softmax", self._node("Mul", scores, self._float(np.array(width**-0.5))))
        mixed = self._node(
            "Transpose", self._node("MatMul", shares, by_head("value", [1, 0, 2])), perm=[1, 0, 2]
        )
        return self._node("Reshape", mixed, self._integers(-1, self._shape.hidden_size))

    def _dense(self, name: str, values: str) -> str:
        # Seven bits: eight overflow on processors that lack the VNNI instructions.
        weights, scale = _quantised(self._tensors[f"{name}.weight"].T, 0, 63)
        small, step, zero = outputs = [f"{name}.{part}" for part in ("input", "step", "zero")]
        self._nodes.append(onnx.helper.make_node("DynamicQuantizeLinear", [values], outputs))
        product = self._node("MatMulInteger", small, self._constant(weights), zero)
        restored = self._restored(product, self._node("Mul", step, self._float(scale)))
        return self._node("Add", restored, self._weight(f"{name}.bias"))

    def _restored(self, integers: str, scale: str) -> str:
        return self._node("Mul", self._node("Cast", integers, to=onnx.TensorProto.FLOAT), scale)

    def _normalised(self, name: str, first: str, second: str) -> str:
        scale, bias = self._weight(f"{name}.LayerNorm.weight"), self._weight(f"{name}.LayerNorm.bias")
        total = self._node("Add", first, second)
        return self._node("LayerNormalization", total, scale, bias, epsilon=self._shape.layer_norm_eps)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def _weight(self, name: str) -> str:
        return self._float(self._tensors[name])

    def _float(self, values: np.ndarray) -> str:
        return self._constant(values.astype(np.float32))

    def _integers(self, *values: int) -> str:
        return self._constant(np.array(values, np.int64))

    def _constant(self, values: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(values, name))
        return name
