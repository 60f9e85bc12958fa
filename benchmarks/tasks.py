"""The referee's forecast tasks. Imports nothing of the product, so the peers' environment can use it."""

import importlib.util
import sys

import numpy as np

from benchmarks.common import data_file, scratch_file

PANELS = (
    "brazil_states_weekly",
    "nicaragua_weekly",
    "vietnam_monthly",
    "malaysia_monthly",
    "laos_monthly",
    "ecuador_monthly",
)


def series_file(panel):
    return data_file(f"series/{panel}.csv.gz")


def peer_file(panel, peer):
    return scratch_file(f"peers/{panel}.{peer}.npz")


def peer_result(panel, peer):
    if not peer_file(panel, peer).exists():
        sys.exit("The peers' forecasts are missing: run benchmarks.peers first, as its docstring says.")
    return np.load(peer_file(panel, peer))


def load_referee():
    spec = importlib.util.spec_from_file_location("referee", data_file("../referee.py"))
    referee = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(referee)
    return referee
