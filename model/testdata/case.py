"""A model under construction, with random choices."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

Array = npt.NDArray[Any]
T = TypeVar("T")


class Case:
    """Its methods return the name of the value that they add."""

    rng = np.random.default_rng(0)

    def __init__(self) -> None:
        self.opset = 23
        self.nodes: list[onnx.NodeProto] = []
        self.feeds: dict[str, Array] = {}
        self.weights: list[onnx.TensorProto] = []
        self.functions: list[onnx.FunctionProto] = []

    def between(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def sizes(self, count: int, low: int = 1, high: int = 4) -> list[int]:
        return [self.between(low, high) for _ in range(count)]

    def shape(self, least_rank: int = 1) -> list[int]:
        return self.sizes(self.between(least_rank, 4))

    def pick(self, *choices: T) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def axes(self, rank: int) -> list[int]:
        """Some axes in any order, counted from either end."""
        return [int(a) - self.pick(0, rank) for a in self.rng.permutation(rank)[: self.between(1, rank)]]

    def values(self, shape: Sequence[int], low: float = -2, high: float = 2) -> Array:
        """Sixteenths, which compress well and sometimes tie."""
        return np.asarray(np.round(self.rng.uniform(low, high, shape) * 16) / 16, np.float32)

    def feed(self, array: Array) -> str:
        name = f"x{len(self.feeds)}"
        self.feeds[name] = array
        return name

    def input(self, shape: Sequence[int], low: float = -2, high: float = 2) -> str:
        return self.feed(self.values(shape, low, high))

    def const(self, value: Any, dtype: npt.DTypeLike = np.int64) -> str:
        name = f"c{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def many(self, count: int, op: str, *inputs: str, **attrs: Any) -> list[str]:
        outputs = [f"y{len(self.nodes)}_{i}" for i in range(count)]
        self.nodes.append(helper.make_node(op, inputs, outputs, **attrs))
        return outputs

    def op(self, op: str, *inputs: str, **attrs: Any) -> str:
        return self.many(1, op, *inputs, **attrs)[0]

    def moved(self, since: int, op: str, x: str, name: str, values: list[int], **attrs: Any) -> str:
        """An operator whose list was an attribute, and is an input since an opset."""
        if self.opset >= since:
            return self.op(op, x, self.const(values), **attrs)
        return self.op(op, x, **{name: values}, **attrs)

    def model(self) -> onnx.ModelProto:
        """Its outputs are the values that no node reads."""
        read = {name for node in self.nodes for name in node.input}
        inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in self.feeds.items()
        ]
        outputs = [onnx.ValueInfoProto(name=name) for node in self.nodes for name in node.output if name not in read]
        graph = helper.make_graph(self.nodes, "case", inputs, outputs, self.weights)
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid("local", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10, functions=self.functions)
