"""Building an ONNX graph, one step after another."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from glasswood.errors import InputError

ML = "ai.onnx.ml"
OPSETS = {"": 21, ML: 5}
"""Version 5 has the first trees that give their results in 64 bits."""

IR_VERSION = 10
MOST_BYTES = 2**31 - 2**20
"""Protocol Buffers' limit."""


class Graph:
    """A value is known by its name. Inputs have the user's names, and all others give way."""

    def __init__(self, input_names: Iterable[str]) -> None:
        self.inputs: list[ValueInfoProto] = []
        self.outputs: list[ValueInfoProto] = []
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._taken = set(input_names)

    def input(self, name: str, dtype: DTypeLike, width: int = 1) -> str:
        self.inputs.append(described(name, dtype, width))
        return name

    def output(self, name: str, value: str, dtype: DTypeLike, *width: int) -> None:
        name = self._free(name)
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self.outputs.append(described(name, dtype, *width))

    def constant(self, values: Any, dtype: DTypeLike = np.float64) -> str:
        name = self._free(f"constant {len(self._constants)}")
        self._constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def step(self, operator: str, *inputs: str, domain: str = "", **attributes: Any) -> str:
        """Arrays among the attributes become tensors."""
        name = self._free(f"{operator} {len(self._nodes)}")
        for key, value in attributes.items():
            if isinstance(value, np.ndarray):
                attributes[key] = numpy_helper.from_array(value)
        self._nodes.append(helper.make_node(operator, inputs, [name], domain=domain, **attributes))
        return name

    def cast(self, value: str, dtype: DTypeLike) -> str:
        return self.step("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def finish(self, metadata: dict[str, str]) -> ModelProto:
        parts: list[Any] = [*self._nodes, *self._constants]
        if sum(part.ByteSize() for part in parts) > MOST_BYTES:
            raise too_large()
        model = helper.make_model(
            helper.make_graph(self._nodes, "forest", self.inputs, self.outputs, self._constants),
            opset_imports=[helper.make_opsetid(*opset) for opset in OPSETS.items()],
            ir_version=IR_VERSION,
            producer_name="glasswood",
        )
        helper.set_model_props(model, metadata)
        return model

    def _free(self, name: str) -> str:
        while name in self._taken:
            name += "'"
        self._taken.add(name)
        return name


def described(name: str, dtype: DTypeLike, *width: int) -> ValueInfoProto:
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, kind, ["rows", *width])


def too_large() -> InputError:
    return InputError(
        "This forest is beyond ONNX's limit of 2 GB. Fit fewer trees, or with larger leaves."
    )
