"""ARIMA with automatic orders on log(1 + cases), around a smooth yearly cycle."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import nnls

from breakbone_forecaster.data.gaps import reports
from breakbone_forecaster.data.panel import Frequency, Panel
from breakbone_forecaster.data.seasons import fourier_terms
from breakbone_forecaster.messages import say
from breakbone_forecaster.models.arima.estimation import Fit, Order, fit_arima
from breakbone_forecaster.models.baseline import with_fallback
from breakbone_forecaster.models.forecast import LEVELS, NORMAL_SCORES, Forecast, from_logs
from breakbone_forecaster.models.parallel import spread
from breakbone_shared.arrays import Flags, Floats
from breakbone_shared.bundle import Bundle

PERIODS_USED = 800
FEWEST_REPORTS = 16
FOURIER_PAIRS = 2
SERIES_IN_A_TASK = 16
SECONDS_A_SERIES = 0.012


@dataclass(frozen=True)
class Task:
    """One series' log counts, and regressors that run on to the end of the horizon."""

    values: Floats
    regressors: Floats
    order: Order | None = None

    def fit(self) -> Fit | None:
        return fit_arima(self.values, self.regressors, self.order)


class Arima:
    """A bundle fixes the orders of the series that it knows. Coefficients always come from the history."""

    name = "arima"

    def __init__(self, bundle: Bundle | None = None) -> None:
        self._orders = bundle.manifest.settings["orders"] if bundle else {}

    def forecast(self, panel: Panel, horizon: int) -> Forecast:
        reason = say("fallback.arima", model=self.name, reports=FEWEST_REPORTS, periods=PERIODS_USED)

        def run(part: Panel) -> Forecast:
            return self._run(part, tasks(part, horizon, self._orders))

        return with_fallback(self.name, panel, horizon, long_enough(panel), reason, run)

    def cost(self, panel: Panel, horizon: int) -> float:
        return SECONDS_A_SERIES * len(panel.cases)

    def _run(self, panel: Panel, tasks: list[Task]) -> Forecast:
        return gathered(self.name, for_each(_forecast_series, [(task,) for task in tasks], self.name))


def series_keys(panel: Panel) -> list[str]:
    return [
        "/".join((panel.frequency, *series)) for series in zip(panel.diseases, panel.locations, strict=True)
    ]


def long_enough(panel: Panel) -> Flags:
    return reports(panel.cases[:, -PERIODS_USED:]) >= FEWEST_REPORTS


def tasks(panel: Panel, horizon: int, orders: Mapping[str, Sequence[int]]) -> list[Task]:
    """A constant for all; a yearly cycle for series with two years of reports; weekdays for daily counts."""
    dates = np.r_[panel.dates[-PERIODS_USED:], panel.future_dates(horizon)]
    plain = np.ones((len(dates), 1))
    if panel.frequency is Frequency.DAY:
        plain = np.c_[plain, dates.astype(int)[:, None] % 7 == np.arange(6)]
    cyclic = np.c_[plain, fourier_terms(dates, FOURIER_PAIRS)]
    enough = 2 * panel.frequency.periods_per_year - 1
    return [
        Task(
            logs, cyclic if reports(logs) >= enough else plain, Order(*orders[key]) if key in orders else None
        )
        for key, logs in zip(series_keys(panel), np.log1p(panel.cases[:, -PERIODS_USED:]), strict=True)
    ]


def for_each[Result](
    work: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], label: str
) -> list[Result]:
    """`work(*job)` for each series, in batches large enough to be worth sending to a worker."""
    batches = [
        (work, jobs[start : start + SERIES_IN_A_TASK]) for start in range(0, len(jobs), SERIES_IN_A_TASK)
    ]
    return [
        result for batch in spread(_batch, batches, SECONDS_A_SERIES * len(jobs), label) for result in batch
    ]


def _batch[Result](work: Callable[..., Result], jobs: Sequence[tuple[Any, ...]]) -> list[Result]:
    return [work(*job) for job in jobs]


def gathered(name: str, results: Sequence[tuple[Floats, dict[str, Any]]]) -> Forecast:
    keys = dict.fromkeys(key for _, details in results for key in details)
    details = {key: [each.get(key) for _, each in results] for key in keys}
    return Forecast(name, np.stack([quantiles for quantiles, _ in results]), details)


def _forecast_series(task: Task) -> tuple[Floats, dict[str, Any]]:
    fit = task.fit()
    if fit is None:
        return no_forecast(task)
    parameters = fit.order.ar + fit.order.ma + np.count_nonzero(fit.slopes) + 1
    return quantiles_of(task, fit), describe(fit, int(parameters))


def no_forecast(task: Task) -> tuple[Floats, dict[str, Any]]:
    return np.full((len(task.regressors) - len(task.values), len(LEVELS)), np.nan), {}


def describe(fit: Fit, parameters: int) -> dict[str, Any]:
    aic, bic = fit.criteria(parameters)
    p_value = fit.white_noise_p()
    residuals = {"ljung_box_p": round(p_value, 4), "white_noise": p_value > 0.05} if p_value >= 0 else None
    return {"order": list(fit.order), "aic": round(aic, 2), "bic": round(bic, 2), "residuals": residuals}


def quantiles_of(task: Task, fit: Fit) -> Floats:
    """Small counts are noisier in logs than large ones, so the variance follows the forecast's level."""
    length = len(task.values)
    smallness = np.exp(-fit.mean.clip(0) / 2)
    squares = (task.values - fit.mean[:length]) ** 2 / fit.variance[:length]
    seen = ~np.isnan(squares)
    (steady, counting), _ = nnls(np.c_[np.ones(seen.sum()), smallness[:length][seen]], squares[seen])
    fitted = (steady + counting * smallness[length:]).clip(0.2, 3)
    # Counting noise does not accumulate as the epidemic's own changes do, so its part fades with the horizon.
    share = np.sqrt(np.nanmin(fit.variance) / fit.variance[length:])
    deviation = np.sqrt(fit.variance[length:] * fitted**share)
    return from_logs(fit.mean[length:, None] + deviation[:, None] * NORMAL_SCORES)
