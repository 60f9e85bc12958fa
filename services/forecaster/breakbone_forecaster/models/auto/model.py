"""Forecasting a panel with a pretrained bundle."""

import math

import numpy as np

from breakbone_forecaster.data.gaps import periods_since_report, reports
from breakbone_forecaster.data.panel import Frequency, Panel
from breakbone_forecaster.messages import say
from breakbone_forecaster.models.auto import adaptation
from breakbone_forecaster.models.auto.adaptation import MEMBERS, Opinions
from breakbone_forecaster.models.auto.calendar import without_calendar
from breakbone_forecaster.models.auto.daily import daily_quantiles, weekly_totals
from breakbone_forecaster.models.auto.groups import groups
from breakbone_forecaster.models.auto.history import History
from breakbone_forecaster.models.auto.members import FixedArima, seasonal_medians
from breakbone_forecaster.models.auto.nowcaster import NOWCAST_FILE, Nowcaster
from breakbone_forecaster.models.auto.versions import INPUTS, VERSIONS
from breakbone_forecaster.models.baseline import with_fallback
from breakbone_forecaster.models.forecast import LEVELS, MEDIAN, Forecast, from_logs
from breakbone_forecaster.models.parallel import in_threads
from breakbone_shared.arrays import Floats, Integers
from breakbone_shared.bundle import Bundle
from breakbone_shared.errors import BundleError
from breakbone_shared.inference import open_network

NETWORK_FILE = "network.onnx"
# The first network alone, where a bundle has it: replays are most of the work, and need no more.
REPLAY_FILE = "replay.onnx"
YEARS_USED = 20
FEWEST_REPORTS = 4
REPLAYED_YEARS = 6
EVIDENCE_HALF_LIFE_YEARS = 2.0


class Auto:
    name = "auto"

    def __init__(self, bundle: Bundle) -> None:
        self.inputs = inputs = bundle.manifest.settings.get("inputs", 1)
        if inputs not in VERSIONS:
            raise BundleError(say("later_auto", version=inputs, known=INPUTS))
        self._version = VERSIONS[inputs]
        self._network = open_network(bundle.files[NETWORK_FILE])
        replay = bundle.files.get(REPLAY_FILE)
        self._replay = open_network(replay) if replay else self._network
        self.nowcaster = Nowcaster(bundle.files[NOWCAST_FILE]) if self._version.has_nowcast else None

    def forecast(self, panel: Panel, horizon: int) -> Forecast:
        used = periods_used(panel)
        recent = periods_since_report(used.cases) < used.frequency.periods_per_year
        reason = say("fallback.auto", reports=FEWEST_REPORTS)
        able = recent & (reports(used.cases) >= FEWEST_REPORTS)
        return with_fallback(self.name, panel, horizon, able, reason, lambda part: self._run(part, horizon))

    def cost(self, panel: Panel, horizon: int) -> float:
        each_series = 5e-4 + 8e-7 * len(panel.dates) + 1e-5 * horizon
        return self._version.relative_cost * (0.02 + len(panel.cases) * each_series)

    def _run(self, panel: Panel, horizon: int) -> Forecast:
        daily = panel.frequency is Frequency.DAY
        used, steps = periods_used(panel), math.ceil((horizon + 3) / 7) if daily else horizon
        quantiles: Floats = np.empty((len(panel.cases), steps, len(LEVELS)))
        weights = np.empty((len(panel.cases), len(MEMBERS)))

        def fill(rows: Integers) -> None:
            cases: Floats = used.cases[rows]
            calendar: Floats = np.ones(steps)
            if self._version.removes_calendar:
                cases, calendar = without_calendar(cases, used.dates, used.frequency, steps)
            history = History(cases, used.dates, used.frequency, self.inputs)
            ahead, weights[rows] = self._forecast_group(history, steps)
            quantiles[rows] = ahead * calendar[:, None]

        in_threads(fill, list(groups(panel)))
        if daily:
            quantiles = daily_quantiles(panel, used.cases[:, -1], quantiles, horizon)
        details = {"weights": [dict(zip(MEMBERS, row, strict=True)) for row in weights.tolist()]}
        return Forecast(self.name, quantiles.round(), details)

    def _forecast_group(self, history: History, horizon: int) -> tuple[Floats, Floats]:
        """Replay earlier origins and forecast from the last one, in a single pass over the history."""
        count, length = history.cases.shape
        near = np.array([1, 2, 3] if history.monthly else [1, 2, 4])
        replayed, worth = _replayed_origins(history, self._version.replayed_windows)
        blocks = np.arange(1, len(near) * math.ceil(horizon / len(near)) + 1).reshape(-1, len(near))
        origins = np.repeat(np.r_[replayed, np.full(len(blocks), length - 1)], count)
        horizons = np.repeat(np.vstack([np.tile(near, (len(replayed), 1)), blocks]), count, axis=0)
        series = np.arange(len(origins)) % count
        opinions, importance = self._opinions(history, series, origins, horizons, len(replayed) * count)

        split = len(replayed) * count * len(near)
        past, ahead = opinions.rows(slice(split)), opinions.rows(slice(split, None))
        cases = history.outcomes(series, origins, horizons).ravel()[:split]
        evidence = (importance * history.seen[series, origins][:, None]).ravel()[:split] * ~np.isnan(cases)
        evidence *= np.repeat(worth, count * len(near)) / len(near)
        cases = np.nan_to_num(cases)
        weights = adaptation.member_weights(past, cases, evidence, count)
        belief = self._version.layer_belief
        shift, widening = adaptation.refit_last_layer(past, weights, cases, evidence, count, ahead, belief)

        # What near horizons taught counts for less and less beyond twice their reach.
        trust = np.minimum(1, 2 * near[-1] / horizons.ravel()[split:])[:, None]
        logs = ahead.combined(trust * weights + (1 - trust) * adaptation.PRIOR_WEIGHTS)
        median = logs[:, [MEDIAN]]
        lower_tail = self._version.monthly_lower_tail if history.monthly else 1
        stretch = np.exp(trust * widening[:, None]) * np.interp(LEVELS, [0.05, 0.25], [lower_tail, 1])
        logs = median + trust * shift[:, None] + (logs - median) * stretch
        logs = logs.reshape(len(blocks), count, len(near), -1).swapaxes(0, 1).reshape(count, blocks.size, -1)
        return from_logs(logs[:, :horizon]), weights

    def _opinions(
        self, history: History, series: Integers, origins: Integers, horizons: Integers, replayed: int
    ) -> tuple[Opinions, Floats]:
        windows = history.windows(series, origins, horizons)
        replies = (
            network.run(["quantiles", "hidden"], {name: each[rows] for name, each in windows.inputs.items()})
            for network, rows in ((self._replay, slice(replayed)), (self._network, slice(replayed, None)))
        )
        outputs, hidden = map(np.concatenate, zip(*replies, strict=True))
        quantiles = windows.level[:, None, None] + windows.scale[:, None, None] * outputs
        medians = [
            quantiles[..., MEDIAN],
            FixedArima(history).medians(series, origins, horizons),
            seasonal_medians(history, series, origins, horizons),
        ]
        parts = (quantiles, hidden, np.stack(medians, axis=-1))
        return Opinions(*(part.reshape(horizons.size, -1) for part in parts)), windows.importance


def periods_used(panel: Panel) -> Panel:
    """The latest years of a panel, in weeks or months."""
    if panel.frequency is Frequency.DAY:
        panel = weekly_totals(panel)
    kept = slice(-round(YEARS_USED * panel.frequency.periods_per_year), None)
    return Panel(panel.frequency, panel.dates[kept], panel.locations, panel.diseases, panel.cases[:, kept])


def _replayed_origins(history: History, windows: int) -> tuple[Integers, Floats]:
    """Earlier origins, denser towards the present, and the months of evidence that each stands for."""
    count, length = history.cases.shape
    span = min(length - 2, round(REPLAYED_YEARS * history.year))
    ages = 1 + np.unique((np.linspace(0, 1, windows // count) ** 1.5 * span).astype(int))
    months = np.diff(ages, prepend=0) * 12 / history.year
    return length - 1 - ages, months * np.exp2(-ages / history.year / EVIDENCE_HALF_LIFE_YEARS)
