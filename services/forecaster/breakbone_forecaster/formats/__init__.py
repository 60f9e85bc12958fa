"""Forecasts and backtests as the bytes of a file or a reply."""

from breakbone_forecaster.backtest import Backtest
from breakbone_forecaster.formats.documents import backtest_reply, forecast_json, to_json
from breakbone_forecaster.formats.tables import backtest_table, forecast_table
from breakbone_forecaster.outlook import Outlook
from breakbone_shared.tables import write_csv

__all__ = ["backtest_reply", "render", "to_json"]


def render(result: Outlook | Backtest) -> bytes:
    """JSON or CSV, as the result's own `options.format` says."""
    as_json = result.options.format == "json"
    if isinstance(result, Backtest):
        return to_json(backtest_reply(result)) if as_json else write_csv(backtest_table(result))
    return forecast_json(result) if as_json else write_csv(forecast_table(result))
