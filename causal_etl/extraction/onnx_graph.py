"""An ONNX model of one node, in Protocol Buffers. The `onnx` package could write it, but takes half a second to
import in every worker. The numbers are those of the fields in onnx.proto."""

from collections.abc import Mapping, Sequence

import numpy as np

_TYPES = {"float32": 1, "int8": 3, "int32": 6}


def one_node(
    operator: str,
    inputs: Sequence[str],
    attributes: Mapping[str, int | str],
    constants: Mapping[str, np.ndarray],
    variables: Mapping[str, str],
) -> bytes:
    """One of ONNX Runtime's own operators, with the float output Y. `variables` gives the other inputs' types."""
    node: list[tuple[int, str | bytes]] = [
        *((1, name) for name in inputs),
        (2, "Y"),
        (4, operator),
        (7, "com.microsoft"),
    ]
    for name, value in attributes.items():
        node.append(
            (5, _message((1, name), *([(3, value), (20, 2)] if isinstance(value, int) else [(4, value), (20, 3)])))
        )
    graph: list[tuple[int, str | bytes]] = [(1, _message(*node)), (2, operator), (12, _variable("Y", "float32"))]
    graph += [(11, _variable(name, kind)) for name, kind in variables.items()]
    graph += [(5, _tensor(name, values)) for name, values in constants.items()]
    opsets = [(8, _message((1, domain), (2, version))) for domain, version in (("", 17), ("com.microsoft", 1))]
    return _message((1, 8), (7, _message(*graph)), *opsets)


def _variable(name: str, kind: str) -> bytes:
    return _message((1, name), (2, _message((1, _message((1, _TYPES[kind]))))))


def _tensor(name: str, values: np.ndarray) -> bytes:
    return _message(
        *((1, size) for size in values.shape), (2, _TYPES[values.dtype.name]), (8, name), (9, values.tobytes())
    )


def _message(*fields: tuple[int, int | str | bytes]) -> bytes:
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
