"""Fitting models. Serving never imports TensorFlow, which only these modules use."""
