import copy
import io
import re
from dataclasses import replace
from datetime import date

import numpy as np
import orjson
import polars as pl
import pytest
from bs4 import BeautifulSoup

from breakbone import InputError, Local
from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.data.simulate import example_table, history_table, simulated_panel
from breakbone_forecaster.report.chart import BOTTOM, TOP, draw_chart
from breakbone_forecaster.report.documents import plot, write_bulletin
from breakbone_forecaster.report.figures import about
from breakbone_forecaster.report.situation import situations
from breakbone_forecaster.report.summary import opening

UNTIL = date(2020, 1, 1)


def reply_for(table, **options):
    return Local().forecast_reply(table, **{"totals": True, "history": 30} | options)


def soup(markup):
    return BeautifulSoup(markup, "html.parser")


@pytest.fixture(scope="module")
def reply():
    return reply_for(example_table())


def areas(names, corners=4, **more):
    """A row of ragged discs, one for each name."""
    turn = np.linspace(0, 2 * np.pi, corners + 1)
    ring = 0.5 * np.c_[np.cos(turn), np.sin(turn)] * (1 + 0.1 * np.sin(25 * turn))[:, None]
    features = [
        {
            "type": "Feature",
            "properties": {"state": names[0], "nome": name},
            "geometry": {"type": "Polygon", "coordinates": [ring + divmod(index, 32)]},
        }
        for index, name in enumerate(names)
    ]
    document = {"type": "FeatureCollection", "features": features, **more}
    return orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY)


def test_the_bulletin_opens_with_the_estimate_the_trend_the_total_and_the_places_to_act_on(reply):
    page, [situation] = soup(write_bulletin(reply, "Week <1>")), situations(reply)
    now, trend, ahead, alerts, first = [item.text for item in page.select(".opening li")]
    current, total = situation.whole["current"], situation.whole["horizon_total"]
    assert f"estimated at about {about(current['median'])} (" in now
    assert f"with {current['reported']:,.0f} reported so far" in now
    assert "4 weeks earlier" in trend
    assert ahead.startswith(f"About {about(total['median'])} cases")
    assert f"{len(situation.at('warning'))} are at warning" in alerts
    assert first.startswith(f"Act first in {situation.places[0]['location']}")
    assert situation.places[0]["rank"] == 1
    assert page.h1.text == page.title.text == "Week <1>"
    assert len(page.select(".map circle")) == len(situation.places)
    ranked = [name.text for name in page.select(".ranking b")]
    assert sorted(ranked) == sorted(each["location"] for each in (*situation.places, *situation.regions))


def test_the_bulletin_needs_nothing_else_and_tells_the_operator_nothing(reply):
    reply = copy.deepcopy(reply)
    reply["notes"].append({"code": "x", "message": "Give `dash`.", "doubt": True, "parameters": {}})
    reply["forecasts"][0]["name"] = "<script>alert(1)</script>"
    bulletin = write_bulletin(reply).decode()
    assert not re.search(r"<script|\b(src|href)=|url\(|`", bulletin)
    assert "<script>alert(1)</script>" in soup(bulletin).text


@pytest.mark.parametrize(
    ("ending", "words"),
    [([100, 300], "rising"), ([300, 100], "falling"), ([100, 110], "no clear"), ([2, 5], "no clear")],
)
def test_a_trend_is_claimed_only_beyond_noise(ending, words):
    panel = simulated_panel(1, 3, Frequency.MONTH, until=UNTIL)
    panel.cases[0, -2:] = ending
    reply = reply_for(history_table(panel), model="baseline", incomplete=0)
    assert words in list(opening(situations(reply)[0], reply))[1]


def test_what_changed_is_said_by_name():
    panel = simulated_panel(2, 5, Frequency.MONTH, until=UNTIL)
    calm = replace(panel, cases=np.tile([20.0, 21, 22], (2, 20)))
    options = {"model": "baseline", "incomplete": 0, "min_cases": 100}
    previous = orjson.dumps(reply_for(history_table(calm.first(-1)), **options))
    calm.cases[1, -1] = 900
    page = soup(write_bulletin(reply_for(history_table(calm), previous=previous, **options)))
    assert f"New alerts: {panel.locations[1]}." in page.select_one(".opening").text
    assert "1 new" in page.select_one("#changes").text
    assert "This forecast is old" in page.select_one("#old").text


def test_a_chart_is_to_scale_and_tells_reported_nowcast_and_forecast_apart(reply):
    series = copy.deepcopy(situations(reply)[0].whole)
    series["history"][1]["cases"] = None
    chart = soup(draw_chart(series, Frequency.WEEK))
    top = max(
        float(text.text.replace(",", "")) for text in chart("text") if re.fullmatch(r"[\d,]+", text.text)
    )

    def cases(kind):
        heights = re.findall(r"[\d.]+ (\d+)", chart.select_one(f".{kind}")["d"])
        return pytest.approx([(BOTTOM - int(y)) / (BOTTOM - TOP) * top for y in heights], abs=top / 150)

    unsettled = len(series["nowcast"])
    assert unsettled == len(chart.select(".so-far")) > 0
    assert cases("reported") == [e["cases"] for e in series["history"][:-unsettled] if e["cases"] is not None]
    assert chart.select_one(".reported")["d"].count("M") == 2
    for kind, periods in (("nowcast", series["nowcast"]), ("forecast", series["periods"])):
        assert cases(kind) == [each["median"] for each in (periods[0], *periods, periods[-1])]


def test_a_map_takes_the_callers_outlines_by_the_property_that_names_most_places(reply):
    [situation] = situations(reply)
    drawn = situation.places[:-1]
    page = soup(write_bulletin(reply, outlines=areas([*(e["location"].upper() for e in drawn), "Elsewhere"])))
    shapes = [(shape.get("class"), shape.text) for shape in page.select(".map path")]
    assert shapes == [*(([each["alert"]], each["location"]) for each in drawn), (None, "")]
    assert "1 place is not on the map" in page.figcaption.text


@pytest.mark.parametrize(
    ("outlines", "cause"),
    [
        (b"[1, 2]", "not a GeoJSON"),
        (areas(["A"]).replace(b"[[[", b'[[["x"],['), "not a GeoJSON"),
        (areas(["A"]).replace(b"[[[0.5", b"[[[500000.5"), "WGS 84"),
        (areas(["Nowhere"]), "no area with a property"),
    ],
)
def test_a_map_that_cannot_be_drawn_is_refused_with_the_cause(reply, outlines, cause):
    with pytest.raises(InputError, match=cause):
        write_bulletin(reply, outlines=outlines)


def test_a_thousand_places_with_detailed_outlines_stay_under_two_megabytes():
    panel = simulated_panel(1000, 3, Frequency.MONTH, until=UNTIL)
    reply = reply_for(history_table(panel), model="baseline", incomplete=0)
    bulletin = write_bulletin(reply, outlines=areas(panel.locations, corners=300))
    assert bulletin.count(b"<tr data-level") == 1000
    assert len(bulletin) < 2_000_000


def test_places_without_reports_or_coordinates_and_several_diseases_are_all_shown():
    table = history_table(simulated_panel(3, 3, diseases=("dengue", "zika"))).select(
        "date", "location", "disease", pl.when(pl.col("location") != "Simulated 2").then("cases")
    )
    file = io.BytesIO()
    table.write_csv(file)
    page = soup(write_bulletin(reply_for(file.getvalue(), model="baseline")))
    assert [each.text.partition(",")[0] for each in page.select("h2") if "," in each.text] == [
        "Dengue",
        "Zika",
    ]
    assert page.text.count("1 place has too little data") == 2
    assert not page.select(".map")


def test_a_notebook_gets_the_bulletins_own_charts(reply):
    shown, bulletin = plot(reply), write_bulletin(reply).decode()
    first = situations(reply)[0].places[0]
    assert shown.svg[first["location"], "dengue"] in bulletin
    assert all(svg in shown._repr_html_() for svg in shown.svg.values())
