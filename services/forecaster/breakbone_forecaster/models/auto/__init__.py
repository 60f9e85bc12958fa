"""The default forecaster: a pretrained network and two simple members, adapted to the request's history."""

from breakbone_forecaster.models.auto.model import Auto as load  # noqa: N813

__all__ = ["load"]
