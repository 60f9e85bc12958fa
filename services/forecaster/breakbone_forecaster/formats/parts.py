"""The small parts that several formats share."""

import datetime
from collections.abc import Iterable

import numpy as np
import orjson
from numpy.typing import ArrayLike

from breakbone_forecaster.data.gaps import latest_values
from breakbone_forecaster.data.panel import Note, Panel
from breakbone_forecaster.formats.replies import AlertRule, NoteReply, Statement
from breakbone_forecaster.models.forecast import INTERVALS, MEDIAN
from breakbone_forecaster.pipeline.alert_options import AlertOptions
from breakbone_forecaster.pipeline.alerts import PER_PEOPLE, describe_rule
from breakbone_forecaster.pipeline.options import Dating
from breakbone_forecaster.pipeline.run import SeriesGroup
from breakbone_shared.arrays import ONE_DAY, Dates, Floats
from breakbone_shared.messages import Message

# The median, between the ends of the 90% interval.
RANGE_LEVELS = [INTERVALS[90][0], MEDIAN, INTERVALS[90][1]]


def to_json(reply: object) -> bytes:
    return orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)


def dates_at(panel: Panel, horizons: ArrayLike, dating: Dating) -> Dates:
    """Horizon 0 is the panel's last period, and those before it may lie before its first."""
    end = int(dating == "end")
    return panel.frequency.shifted(panel.dates[-1], np.asarray(horizons, dtype=int) + end) - ONE_DAY * end


def date_at(panel: Panel, horizon: int, dating: Dating) -> datetime.date:
    day: datetime.date = dates_at(panel, [horizon], dating).tolist()[0]
    return day


def people(panel: Panel) -> Floats:
    return np.full(len(panel.cases), np.nan) if panel.population is None else latest_values(panel.population)


def incidence(panel: Panel, quantiles: Floats) -> Floats:
    """`RANGE_LEVELS` of quantiles shaped (series, period, level), per 100,000 people."""
    population = people(panel)[:, None, None]
    rates: Floats = quantiles[..., RANGE_LEVELS] * PER_PEOPLE / np.where(population > 0, population, np.nan)
    return rates.round(3)


def ranks(group: SeriesGroup) -> list[int | None]:
    """Nobody visits a total."""
    return [None if group.totals else rank or None for rank in group.alerts.rank.tolist()]


def kinds(group: SeriesGroup) -> list[str]:
    count = len(group.panel.cases)
    return ["region"] * (count - 1) + ["whole"] if group.totals else ["place"] * count


def parents(group: SeriesGroup, disease: list[SeriesGroup]) -> list[str | None]:
    if not (totals := disease[-1].totals):
        return [None] * len(group.panel.cases)
    of_places, of_totals = totals.hierarchy.parents()
    return of_totals if group.totals else list(of_places)


def statement(message: Message) -> Statement:
    return {"code": message.code, "message": message, "parameters": dict(message.parameters)}


def note_replies(notes: Iterable[Note]) -> list[NoteReply]:
    return [{**statement(note.message), "doubt": note.doubt} for note in notes]


def alert_rule(options: AlertOptions) -> AlertRule:
    soon, later = (
        dict(zip(("watch", "warning"), options.least_probabilities(each), strict=True))
        for each in (True, False)
    )
    return {
        "method": options.channel,
        "description": describe_rule(options),
        "min_cases": options.min_cases,
        "high_incidence": options.high_incidence,
        "growth": options.growth,
        "threshold": options.threshold,
        "capacity": options.capacity,
        "levels": soon,
        "later_levels": later,
    }
