"""Running exported networks. ONNX Runtime is imported only here, after its telemetry is turned off."""

import onnxruntime

type Network = onnxruntime.InferenceSession


def open_network(weights: bytes) -> Network:
    """A single-threaded session: workers give the parallelism, and results do not depend on core count."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
