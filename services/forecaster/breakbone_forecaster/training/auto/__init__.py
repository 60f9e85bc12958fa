"""Pretraining and fine-tuning the network of `auto`."""

from breakbone_forecaster.training.auto.fine_tuning import fit

__all__ = ["fit"]
