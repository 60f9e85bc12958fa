"""Keras set-up and ONNX export, for the training modules of both services."""

import os
from collections.abc import Mapping
from typing import Any

from breakbone_shared.errors import BreakboneError

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERAS_BACKEND"] = "tensorflow"

try:
    import keras
    import tensorflow as tf
    import tf2onnx
except ModuleNotFoundError as error:
    raise BreakboneError("training needs the `train` extra: pip install '.[train]' in a clone") from error

__all__ = ["export_network", "keras", "tf"]


def export_network(network: Any, inputs: Mapping[str, tuple[int | None, ...]]) -> bytes:
    """ONNX weights for a callable that takes float32 `inputs` (name to shape, None where it varies)."""
    signature = [tf.TensorSpec(shape, tf.float32, name=name) for name, shape in inputs.items()]
    traced = tf.function(network, input_signature=signature, autograph=False)
    model, _ = tf2onnx.convert.from_function(traced, input_signature=signature, opset=18)
    return bytes(model.SerializeToString())
