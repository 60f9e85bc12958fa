"""What every forecast model does."""

from typing import Protocol

from breakbone_forecaster.forecast import Forecast
from breakbone_forecaster.panel import Panel


class Model(Protocol):
    name: str

    def forecast(self, panel: Panel, horizon: int) -> Forecast:
        """Forecast the `horizon` periods after the panel's last, from the panel alone, deterministically.

        Every series has at least one report, and may have gaps anywhere, its last periods included.
        """

    def cost(self, panel: Panel, horizon: int) -> float:
        """Estimated CPU seconds of `forecast`, so that work past a budget is refused before it starts."""
