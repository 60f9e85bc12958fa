"""Any published method's bundle as a forecast model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from breakbone_forecaster.data.gaps import periods_since_report
from breakbone_forecaster.data.panel import Note, Panel
from breakbone_forecaster.messages import say
from breakbone_forecaster.models.forecast import INTERVALS, LEVELS, MEDIAN, Forecast, from_logs
from breakbone_forecaster.models.papers.clusters import MOST_AT_ONCE
from breakbone_forecaster.models.papers.intervals import interval_offsets
from breakbone_forecaster.models.papers.layout import Windows
from breakbone_forecaster.models.papers.predictors import DROPOUT_DRAWS, open_predictor
from breakbone_forecaster.models.papers.settings import Settings
from breakbone_shared.arrays import Floats, Integers
from breakbone_shared.bundle import Bundle

SERIES_AT_ONCE = 256


class PaperModel:
    def __init__(self, bundle: Bundle) -> None:
        self.name = bundle.manifest.model
        self._settings = settings = Settings.model_validate(bundle.manifest.settings)
        self._predict = open_predictor(
            settings.learner, settings.architecture, bundle.files, bundle.manifest.seed
        )
        self._samples_dropout = bool(settings.architecture and settings.architecture.dropout_at_prediction)

    def forecast(self, panel: Panel, horizon: int) -> Forecast:
        """Each series is forecast from its own latest report, across any final gap."""
        layout = self._settings.layout
        layout.check(panel)
        rows, gaps = np.arange(len(panel.cases)), periods_since_report(panel.cases)
        origins = len(panel.dates) - 1 - gaps
        windows = layout.windows(panel, rows, origins)
        leads = gaps[:, None] + np.arange(1, horizon + 1)
        starts = np.log1p(panel.cases[rows, origins])
        by_step, attention = self._run(windows.values, starts, int(leads.max()))
        own = by_step[rows[:, None], np.minimum(leads, layout.steps) - 1]
        details = self._input_details(windows, attention)
        if self._samples_dropout:
            details["dropout_interval_95"] = from_logs(by_step[..., INTERVALS[95]]).round(1).tolist()
        notes = (*self._model_notes(panel, leads), *self._input_notes(panel, windows))
        return Forecast(self.name, from_logs(self._with_intervals(own, leads)), details, notes)

    def cost(self, panel: Panel, horizon: int) -> float:
        layout, series, periods = self._settings.layout, len(panel.locations), len(panel.dates)
        network = 2e-6 * layout.lookback * (DROPOUT_DRAWS if self._samples_dropout else 1)
        inputs = 3e-8 * periods * len(self._settings.inputs.centre)
        clustering = (
            min(series, MOST_AT_ONCE) * (3e-8 + 5e-11 * periods) if "cluster" in layout.derived else 0
        )
        return 2e-3 + series * (1e-4 + network + inputs + clustering + 5e-6 * (horizon + layout.steps))

    def _run(self, windows: Floats, latest: Floats, steps: int) -> tuple[Floats, list[list[float]]]:
        """The method's own log quantiles, shaped (series, step, level), and any attention weights."""
        quantiles, attention = [], []
        for start in range(0, len(windows), SERIES_AT_ONCE):
            part = slice(start, start + SERIES_AT_ONCE)
            prediction = self._predict(self._settings.inputs.bounded(windows[part]))
            draws = self._settings.log_draws(prediction.draws[:, :steps], latest[part])
            quantiles.append(np.moveaxis(np.quantile(draws, LEVELS, axis=-1), 0, -1))
            if prediction.attention is not None:
                attention += prediction.attention.astype(float).round(4).tolist()
        return np.concatenate(quantiles), attention

    def _with_intervals(self, own: Floats, leads: Integers) -> Floats:
        """The wider of the method's own spread and its held-out errors'. Dropout alone is far too narrow.

        A forest's draws are real outcomes, so they stand as they are over the steps that it learned.
        """
        median = own[..., MEDIAN, None]
        held_out = interval_offsets(self._settings.widths, median[..., 0], leads)
        if self._settings.learner == "forest":
            held_out[leads <= self._settings.layout.steps] = 0
        return np.where(np.abs(held_out) > np.abs(own - median), median + held_out, own)

    def _input_details(self, windows: Windows, attention: list[list[float]]) -> dict[str, list[Any]]:
        details: dict[str, list[Any]] = {}
        if self._settings.architecture and self._settings.architecture.attention == "inputs":
            details["input_attention"] = [dict(zip(windows.channels, row, strict=True)) for row in attention]
        elif attention:
            details["period_attention"] = attention
        if windows.clusters is not None:
            details["cluster"] = windows.clusters.tolist()
        if "rt" in self._settings.layout.derived:
            latest = np.exp(windows.values[:, -1, windows.channels.index("estimated Rt")])
            details["rt"] = [None if np.isnan(rt) else round(rt, 2) for rt in latest.tolist()]
        return details

    def _model_notes(self, panel: Panel, leads: Integers) -> Iterator[Note]:
        steps, learned, disease = self._settings.layout.steps, self._settings.diseases, panel.diseases[0]
        if disease not in learned:
            yield Note(
                say("transferred", model=self.name, learned=", ".join(learned), disease=disease),
                disease=disease,
            )
        if leads.max() > steps:
            yield Note(
                say("beyond_trained_horizon", model=self.name, span=panel.frequency.span(steps)),
                disease=disease,
            )

    def _input_notes(self, panel: Panel, windows: Windows) -> Iterator[Note]:
        latest, names = windows.values[:, -1], np.array(windows.channels)
        unknown, unfamiliar = np.isnan(latest), self._settings.inputs.unfamiliar(latest)
        for row in np.flatnonzero(unknown.any(axis=1)).tolist():
            yield panel.note(row, say("input_missing", names=", ".join(names[unknown[row]])))
        for row in np.flatnonzero(unfamiliar.any(axis=1)).tolist():
            yield panel.note(row, say("input_unfamiliar", names=", ".join(names[unfamiliar[row]])))
