"""Running exported networks."""

import onnxruntime


def open_network(weights: bytes) -> onnxruntime.InferenceSession:
    """A single-threaded session: workers give the parallelism, and results do not depend on core count."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
