import datetime
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breakbone_forecaster.data.reading import read_panel, read_panels
from breakbone_shared.arrays import ONE_DAY
from breakbone_shared.errors import InputError, LimitError
from tests.forecaster.data.reading.histories import NAN, codes, csv, dates, read
from tests.workbooks import workbook

SUNDAYS = ["2023-12-24", "2023-12-31", "2024-01-07", "2024-01-14"]
CASES = [[3, 0, NAN, 1200], [5, 6, 7, 8]]
LONG = [
    (day, place, "" if np.isnan(count) else count)
    for place, counts in zip(["05001", "São Paulo"], CASES, strict=True)
    for day, count in zip(map(datetime.date.fromisoformat, SUNDAYS), counts, strict=True)
]


def dated(form, header="date,location,cases"):
    return csv(header, [(form(day), place, count) for day, place, count in LONG])


def cdc_week(day):
    return (day + datetime.timedelta(1)).isocalendar()[:2]


SAME_PANEL = {
    **{
        form: dated(lambda day, form=form: day.strftime(form))
        for form in (
            "%F",
            "%d/%m/%Y",
            "%m/%d/%y",
            "%Y%m%d",
            "%d-%b-%y",
            '"%A, %B %d, %Y"',
            "%FT00:00:00+08:00",
        )
    },
    "serial": dated(lambda day: (day - datetime.date(1899, 12, 30)).days),
    "epoch": dated(lambda day: (day - datetime.date(1970, 1, 1)).days * 86_400_000),
    "chap": dated(lambda day: f"{day}/{day + datetime.timedelta(6)}", "time_period,location,disease_cases"),
    "week ending": dated(lambda day: day + datetime.timedelta(6), "Week ending,District,Confirmed cases"),
    "year and week": dated(lambda day: "{},{}".format(*cdc_week(day)), "Año,Semana,Municipio,Casos"),
    "yyyyww": dated(lambda day: "{}{:02}".format(*cdc_week(day)), "SE,geocode,casos"),
    "dhis2 weeks": dated(lambda day: "{}SunW{}".format(*cdc_week(day))),
    "thousands comma": dated(str).replace("1200", '"1,200"'),
    "thousands point": dated(str).replace(",", ";").replace("1200", "1.200"),
    "totals": dated(str).replace("\n", "\n2023-12-24,TOTAL,8\n2023-12-24,North Total,8\n", 1),
    "two spellings": dated(str).replace("São Paulo", "SAO PAULO ", 1),
    "merged cells": csv("date,location,cases", [(d, p * (str(d) == SUNDAYS[0]), c) for d, p, c in LONG]),
    "by place": "Week starting,05001,São Paulo,Total\n2023-12-24,3,5,8\n2023-12-31,0,6,6\n2024-01-07,,7,7\n"
    "2024-01-14,1200,8,1208\nTotal,1203,26,1229",
    "by date": f"No.,Name,{','.join(SUNDAYS)},Total\n1,05001,3,0,,1200,1203\n2,São Paulo,5,6,7,8,26",
    "by year": "location,week,2023,2024\n05001,1,,0\n05001,3,,1200\n05001,52,3,\nSão Paulo,1,,6\n"
    "São Paulo,2,,7\nSão Paulo,3,,8\nSão Paulo,52,5,\nSão Paulo,53,0,0",
    "years above weeks": "District,2023,2024,,,,\n,W52,W1,W2,W3,W4,W5\n05001,3,0,,1200\nSão Paulo,5,6,7,8",
    "xlsx": workbook({"Data": [["Weekly bulletin"], ["date", "location", "cases"], *LONG]}),
    "a sheet a year": workbook(
        {
            "2024": [["Area", "W1", "W2", "W3", "W4"], ["05001", 0, None, 1200], ["São Paulo", 6, 7, 8]],
            "2023": [["Area", "W52"], ["05001", 3], ["São Paulo", 5]],
        }
    ),
}


@pytest.mark.parametrize("form", SAME_PANEL)
def test_every_layout_gives_the_same_panel(form):
    panel = read(SAME_PANEL[form])
    assert (panel.frequency, panel.locations, dates(panel)[-4:]) == ("week", ("05001", "São Paulo"), SUNDAYS)
    np.testing.assert_array_equal(panel.cases[:, -4:], CASES)
    assert np.isnan(panel.cases[:, :-4]).all()


@given(st.permutations(LONG))
def test_row_order_does_not_matter(rows):
    panel = read(csv("date,location,cases,rainfall", [(*row, row[0].day) for row in rows]))
    np.testing.assert_array_equal(panel.cases, CASES)
    np.testing.assert_array_equal(panel.covariates["rainfall"], [[24, 31, 7, 14]] * 2)


@pytest.mark.parametrize(
    "text",
    [
        "date,cases\n2023-12-01,1\n2024-02-01,2",
        "date,cases\n2023-12-31,1\n2024-02-29,2",
        "period,cases\n202312,1\n202402,2",
        "date,cases\n12/2023,1\n02/2024,2",
        "date,cases\nDec-23,1\nFeb-24,2",
        "ano,mes,casos\n2023,dezembro,1\n2024,Fev,2",
        "year,month,day,cases\n2023,12,1,1\n2024,2,1,2",
        "Year,Feb,Dec\n2023,,1\n2024,2,",
    ],
)
def test_months_with_a_gap(text):
    panel = read(text)
    assert (panel.frequency, dates(panel)[-3:]) == ("month", ["2023-12-01", "2024-01-01", "2024-02-01"])
    np.testing.assert_array_equal(panel.cases[:, -3:], [[1, NAN, 2]])


@pytest.mark.parametrize(
    ("rows", "options", "first_day"),
    [
        ("2021,1", {}, "2021-01-03"),
        ("2021,1", {"week_system": "iso"}, "2021-01-04"),
        ("2015,2015-W01", {"week_system": "cdc"}, "2015-01-04"),
        ("2015,2015-W01", {}, "2014-12-29"),
        ("2024,1", {"week_system": "saturday"}, "2023-12-30"),
        ("2014,53", {}, "2014-12-28"),
        ("2015,53", {}, "2015-12-28"),
    ],
)
def test_week_numbers(rows, options, first_day):
    assert dates(read(f"year,week,cases\n{rows},9", **options)) == [first_day]


def test_a_missing_week_53_is_a_gap():
    np.testing.assert_array_equal(read("year,week,cases\n2020,52,1\n2021,1,2").cases, [[1, NAN, 2]])


def test_weeks_that_restart_each_january_keep_every_count_and_the_last_date():
    days = [
        datetime.date(year, 1, 1) + datetime.timedelta(7 * n) for year in range(2000, 2012) for n in range(52)
    ]
    panel = read(csv("date,cases", [(day, n) for n, day in enumerate(days)]))
    reported = ~np.isnan(panel.cases[0])
    assert panel.cases[0, reported].tolist() == list(range(len(days)))
    assert np.abs((panel.dates[reported] - np.array(days, "datetime64[D]")).astype(int)).max() == 3
    assert dates(panel)[-1] == str(days[-1])


def test_a_misdated_week_fills_the_hole_beside_it():
    panel = read(
        "date,cases\n2018-03-25,1\n2018-04-01,2\n2018-04-04,3\n2018-04-15,4\n2018-04-22,5\n2018-04-29,6"
    )
    assert panel.cases.tolist() == [[1, 2, 3, 4, 5, 6]]
    assert "dates_moved" in codes(panel)


def test_places_with_different_first_weekdays_share_a_weekly_calendar():
    panel = read(csv("date,location,cases", [(d + datetime.timedelta(p > "1"), p, c) for d, p, c in LONG]))
    np.testing.assert_array_equal(panel.cases, CASES)


def test_running_totals_use_nothing_later():
    rows = [(f"2020-03-0{day}", total) for day, total in enumerate([4, 6, 10, 9, 12, "", 20, 21], 1)]
    expected = [[NAN, 2, 4, NAN, 3, NAN, NAN, 1]]
    np.testing.assert_array_equal(read(csv("date,cumulative_cases", rows)).cases, expected)
    np.testing.assert_array_equal(
        read(csv("date,cases", rows[:3]), cumulative=True).cases[0], expected[0][:3]
    )


def test_totals_may_restart_each_year():
    panel = read("date,Cumulative dengue cases\n2023-11,90\n2023-12,100\n2024-01,7\n2024-02,10")
    np.testing.assert_array_equal(panel.cases, [[NAN, 10, 7, 3]])


def test_diseases_population_coordinates_and_covariates():
    panel = read(
        ",date,location,disease,cases,pop,lat,lon,mean_temperature,ndvi,district_code,comment\n"
        "0,2024-01,A,Zika,1,500,1.5,2.5,25,0.1,17,late\n"
        "1,2024-02,A,Zika,2,,,,26,NA,17,\n"
        "2,2024-02,B,DENGUE,3,0,,,27,0.3,18,\n"
    )
    assert (panel.diseases, panel.locations) == (("dengue", "zika"), ("B", "A"))
    np.testing.assert_array_equal(panel.population, [[NAN, NAN], [500, 500]])
    np.testing.assert_array_equal(panel.coordinates, [[NAN, NAN], [1.5, 2.5]])
    assert list(panel.covariates) == ["ndvi", "temperature"]


def test_namesakes_are_told_apart_by_their_province():
    panel = read("date,province,city,cases\n2024-01,North,Lima,1\n2024-01,South,Lima,2\n2024-01,South,Ica,3")
    assert panel.locations == ("Ica", "Lima (North)", "Lima (South)")
    assert panel.cases.ravel().tolist() == [3, 1, 2]


def test_two_kinds_of_temperature_are_two_covariates():
    panel = read("date,cases,Temperature (min),Temperature (max),Rainfall (mm)\n2024-01,1,20,30,5")
    assert list(panel.covariates) == ["Temperature (max)", "Temperature (min)", "rainfall"]


def test_a_season_across_two_years_needs_them_in_its_headers():
    with pytest.raises(InputError, match="another year"):
        read("area,Nov,Dec,Jan\nA,1,2,3", year=2023)


def test_states_named_se_and_pe_are_places():
    assert read("date,SE,PE\n2024-01,1,2").locations == ("PE", "SE")


def test_infodengue_by_week_number_with_its_nowcast():
    weeks = [(201817, 10, 90.5), (201816, 76, 80), (201815, 70, 70)]
    rows = [
        {"data_iniSE": 0, "SE": week, "casos_est": nowcast, "casos": cases, "id": int(f"2304400{week}19884")}
        for week, cases, nowcast in weeks
    ]
    panel = read(json.dumps(rows))
    assert (panel.locations, dates(panel)[0], panel.incomplete) == (("2304400",), "2018-04-08", 1)
    assert (panel.cases.tolist(), panel.estimates.tolist()) == ([[70, 76, 10]], [[70, 80, 90.5]])


def test_dhis2_analytics_with_names():
    reply = {
        "headers": [{"name": name} for name in ("dx", "pe", "ou", "value")],
        "metaData": {"items": {"d": {"name": "Dengue"}, "a": {"name": "North"}, "b": {"name": "North"}}},
        "rows": [["d", "2024W2", "a", "4"], ["d", "2024W1", "b", "5"]],
    }
    panel = read(json.dumps(reply))
    assert (panel.locations, dates(panel)) == (("North (a)", "North (b)"), ["2024-01-01", "2024-01-08"])


def test_a_dash_is_zero_in_tabnet_and_a_gap_elsewhere():
    table = (
        '"Município";"Em Branco/ign";"Semana 01";"Semana 02";"Total"\n"310020 A";4;-;2;6\n"Total";4;-;2;6\n'
    )
    tabnet = read(f"Zika Vírus - Notificações\nPeríodo:2016\n{table} Fonte: Sinan\n 2017\n".encode("latin-1"))
    assert (tabnet.diseases, dates(tabnet)[0], tabnet.cases.tolist()) == (("zika",), "2016-01-03", [[0, 2]])
    np.testing.assert_array_equal(read(table, year=2016).cases, [[NAN, 2]])


@pytest.mark.parametrize(
    ("text", "complaint", "options"),
    [
        ("date,cases\n01/02/2024,1\n01/03/2024,2", "`date_order`", {"date_order": "day-first"}),
        ("date,cases\nJan 14,1\nJan 21,2", "`year`", {"year": 2024}),
        ("week,cases\n1,1\n2,2", "`year`", {"year": 2024}),
        ("area,year,1,2\nA,2024,1,2", "`period`", {"period": "week"}),
        ("date,location,ill,dead\n2024-01,A,1,0\n2024-02,A,2,0", "`cases_column`", {"cases_column": "ILL"}),
        ("date,zone,cases\n2024-01,A,1\n2024-01,B,2", "`location_column`", {"location_column": "zone"}),
        ("when,cases\n20240101,1\n20240201,2", "`date_column`", {"date_column": "when"}),
        ("date,cases\n2024-01,1.000\n2024-02,2", "could be 1 or 1000", {"decimal": "point"}),
    ],
)
def test_an_ambiguous_file_names_what_settles_it(text, complaint, options):
    with pytest.raises(InputError, match=complaint):
        read(text)
    assert read(text, **options).cases.ravel().tolist() == [1, 2]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("2024-01-07,São Paulo,1", "duplicates row 8"),
        ("2024-01-21,A,many", "'many'"),
        ("2024-01-21,,1", "is blank"),
        ("2024-02-30,A,1", "not a date"),
        ("2023W54,A,1", "2023 has no week 54"),
        ("2024-01-20T16:00:00Z,A,1", "not a date"),
        ("2142-01-19,A,1", "in the future"),
        ("2004-01-19,A,1", "mistyped year"),
    ],
)
def test_a_wrong_row_is_refused_by_number(line, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        read(f"{dated(str)}\n2024-01-28,A,1\n{line}")
    assert [fault.row for fault in refusal.value.faults] == [11]


def test_a_fault_names_its_sheet_or_file(tmp_path):
    book = workbook({"2023": [["week", "cases"], [1, 1]], "2024": [["week", "cases"], [1, 1], [2, "x"]]})
    (tmp_path / "book.xlsx").write_bytes(book)
    with pytest.raises(InputError, match=r"book.xlsx: row 3, cases.*in '2024'"):
        read_panels([tmp_path / "book.xlsx"])


@pytest.mark.parametrize("frequency", ["QS", "14D", "YE"])
def test_longer_periods_are_refused(frequency):
    with pytest.raises(InputError, match=r"apart|yearly totals"):
        read(csv("date,cases", [(day.date(), 1) for day in pd.date_range("2010", periods=8, freq=frequency)]))


def test_scattered_rows_cannot_ask_for_a_huge_panel():
    with pytest.raises(LimitError, match="4,000 series"):
        read(
            csv(
                "date,location,cases",
                [(np.datetime64("2000-01-01") + n * ONE_DAY, n, 1) for n in range(4000)],
            )
        )


def test_real_series_match_a_plain_pivot(real_data):
    for name in (
        "brazil_states_weekly",
        "colombia_three_diseases_weekly",
        "malaysia_monthly",
        "laos_monthly",
    ):
        path = real_data / "series" / f"{name}.csv.gz"
        panel, rows = read_panel(path), pd.read_csv(path, parse_dates=["date"], dtype={"location": str})
        wide = rows.pivot(
            index="date", columns=[c for c in ("disease", "location") if c in rows], values="cases"
        )
        wide = wide.sort_index(axis=1).asfreq("MS" if "monthly" in name else "7D")
        assert panel.locations == tuple(wide.columns.get_level_values("location"))
        np.testing.assert_array_equal(panel.dates, wide.index)
        np.testing.assert_array_equal(panel.cases, wide.T)


@pytest.mark.parametrize(
    ("name", "shape", "last"),
    [
        ("formats/chap_laos_subset.csv", (3, 36), "2012-12-01"),
        ("formats/dhis2_analytics_response.json", (18, 52), "2024-04-08"),
        ("formats/infodengue_api_excerpt.json", (1, 2), "2024-06-02"),
        ("formats/infodengue_api_fortaleza_dengue.csv", (1, 575), "2024-12-29"),
        ("formats/philippines_doh_hxl.csv", (24, 52), "2017-01-01"),
        ("formats/singapore_moh_weekly_bulletin_2020.xlsx", (1, 447), "2020-07-19"),
        ("formats/tabnet_mg_zika_2016_weekly.csv", (372, 52), "2016-12-25"),
        ("series/san_juan_iquitos_weekly.csv.gz", (2, 1209), "2013-06-25"),
        ("series/covid_daily.csv.gz", (4, 144), "2020-06-13"),
    ],
)
def test_publishers_files_need_no_options(real_data, name, shape, last):
    panel = read_panel(real_data / name)
    assert (panel.cases.shape, dates(panel)[-1]) == (shape, last)
