import datetime

import numpy as np
import pytest

from breakbone_shared.arrays import ONE_DAY
from breakbone_shared.errors import InputError
from tests.forecaster.data.reading.histories import codes, counts, csv, dates, question, read

WEEKS = np.datetime64("2023-01-01") + 7 * np.arange(60)


def weekly(values, header="date,cases"):
    return csv(header, [(day, value) for day, value in zip(WEEKS, values, strict=False) if value is not None])


def test_end_dates_keep_a_years_total_out_of_a_week():
    text = "start,end,cases\n2023-01-01,2023-12-31,900\n2024-01-07,2024-01-13,2\n2024-01-14,2024-01-20,3"
    assert counts(read(text)) == {"all": [2, 3]}
    assert counts(read("date,cases\n2023,900\n2024W01,2\n2024W02,3")) == {"all": [2, 3]}


@pytest.mark.parametrize("stratum", ["sex", "Age group", "occupation"])
def test_strata_are_added_up(stratum):
    rows = [
        (day, "A", part, count, 100 * count, 25) for day in WEEKS[:2] for part, count in [("x", 1), ("z", 2)]
    ]
    panel = read(csv(f"date,location,{stratum},cases,population,temperature", rows))
    assert (counts(panel), panel.population.tolist()) == ({"A": [3, 3]}, [[300, 300]])
    assert panel.covariates["temperature"].tolist() == [[25, 25]]
    assert "rows_summed" in codes(panel)
    with pytest.raises(InputError, match="duplicates row 2"):
        read(csv(f"date,location,{stratum},cases,population,temperature", [*rows, rows[0]]))


def test_a_total_of_strata_is_not_counted_twice():
    rows = [("F", "young", 1), ("M", "young", 2), ("All", "young", 3), ("F", "Total", 1), ("M", "Total", 2)]
    assert counts(read(csv("date,sex,age,cases", [("2024-01", *row) for row in rows]))) == {"all": [3]}


def test_other_measures_and_remarks_are_not_added_to_cases():
    text = csv(
        "date,location,what,value",
        [(day, "A", *row) for day in WEEKS[:3] for row in [("Ill", 9), ("Deaths", 1)]],
    )
    assert question(text) == ("where", ["what=Deaths", "what=Ill"])
    assert counts(read(text, where=["what=Ill"])) == {"A": [9, 9, 9]}
    remarked = "date,location,cases,remark\n2024-01,A,4,\n2024-02,A,5,\n2024-02,A,6,corrected"
    assert question(remarked) == ("sum_over", ["remark"])
    assert counts(read(remarked, sum_over=["remark"])) == {"A": [4, 11]}


@pytest.mark.parametrize(
    "header", ["date,ill,dead", "date,Confirmados,Notificados", "date,n_sick,district_code"]
)
def test_columns_of_counts_or_codes_are_not_places(header):
    assert question(f"{header}\n2024-01,1,97\n2024-02,2,97")[0] == "cases_column"


def test_columns_that_may_not_be_places_are_asked_about():
    coded = csv("date,Anzahl,Kreis", [(day, 60 + n, 90011) for n, day in enumerate(WEEKS[:9])])
    assert question(coded) == ("cases_column", ["Anzahl", "Kreis"])
    text = "date,Male,Addu\n2024-01,50,1"
    assert question(text)[0] == "cases_column"
    assert counts(read(text, by_place=True)) == {"Addu": [1], "Male": [50]}


@pytest.mark.parametrize("header", ["date,age,Anzahl", "onset_date,age,n"])
def test_rows_with_an_unknown_count_are_not_single_cases(header):
    text = f"{header}\n2024-01,5,12\n2024-01,6,3\n2024-02,5,7"
    assert question(text)[0] == "cases_column"
    assert counts(read(text, cases_column=header.split(",")[2])) == {"all": [15, 7]}


def test_a_column_for_each_disease_gives_them_all_when_asked():
    panel = read("date,Dengue,Zika,Dengue deaths\n2024-01,5,2,1", disease="all")
    assert (panel.diseases, panel.cases.tolist()) == (("dengue", "zika"), [[5], [2]])


def test_absent_rows_are_zero_where_the_file_has_ones_but_no_zeros():
    sparse = [1, None, 1, 2, None, None, 1, 1, None, 3, 1]
    assert counts(read(weekly(sparse))) == {"all": [count or 0 for count in sparse]}
    assert counts(read(weekly(sparse), missing="gap")) == {"all": sparse}
    assert counts(read(weekly([*sparse, 0]))) == {"all": [*sparse, 0]}
    assert counts(read(weekly([40, None, 50]))) == {"all": [40, None, 50]}
    assert counts(read(weekly([40, None, "", 50]), missing="zero")) == {"all": [40, 0, 0, 50]}
    assert counts(read(weekly([*sparse, 90, None, 80])))["all"][-4:] == [1, 90, None, 80]


def test_a_place_that_joins_late_had_no_zeros_before():
    rows = [
        (day, place, 1 + n % 3) for n, day in enumerate(WEEKS) for place in "AB"[: 1 + (n >= 20)] if n != 30
    ]
    late = counts(read(csv("date,location,cases", rows)))["B"]
    assert (late[:20], late[30]) == ([None] * 20, 0)


def test_running_totals_are_asked_about():
    new = [3, 5, 0, 9, 4, 7, 12, 6, 8, 2, 5, 3, 9, 1, 4]
    text = weekly(np.cumsum(new))
    assert question(text) == ("cumulative", [True, False])
    assert counts(read(text, cumulative=True))["all"][1:] == new[1:]
    assert counts(read(text, cumulative=False)) == {"all": np.cumsum(new).tolist()}
    assert counts(read(weekly([13, 44, 88, 189]))) == {"all": [13, 44, 88, 189]}
    assert counts(read(weekly([5, 9], "date,Non-cumulative cases"))) == {"all": [5, 9]}


@pytest.mark.parametrize("row", [57, 58, 59])
def test_a_date_typed_a_year_late_is_refused_by_row(row):
    text = weekly(np.arange(60) % 7).replace(str(WEEKS[row]), str(WEEKS[row]).replace("2024", "2025"))
    with pytest.raises(InputError, match="mistyped year") as refusal:
        read(text)
    assert [fault.row for fault in refusal.value.faults] == [row + 2]


def test_weather_to_come_never_moves_the_origin():
    today = np.datetime64(datetime.date.today())
    days = today + 7 * np.arange(-3, 4)
    panel = read(
        csv("date,location,cases,rainfall", [(day, "A", 5 if n < 3 else "", n) for n, day in enumerate(days)])
    )
    assert (dates(panel)[-1], counts(panel)) == (str(today - 7 * ONE_DAY), {"A": [5, 5, 5]})
    assert (panel.covariates["rainfall"].tolist(), panel.future_covariates["rainfall"].tolist()) == (
        [[0, 1, 2]],
        [[3, 4, 5, 6]],
    )


def test_days_make_up_whole_weeks():
    days = np.datetime64("2024-01-06") + np.arange(17)
    panel = read(csv("date,cases", [(day, 2) for day in days]), period="week")
    assert (dates(panel), counts(panel)) == (
        ["2023-12-31", "2024-01-07", "2024-01-14"],
        {"all": [None, 14, 14]},
    )
    assert question(weekly([1, 2, 3]), period="month") == ("period", ["week"])


def test_as_of_without_report_dates_keeps_only_periods_that_had_ended():
    assert counts(read(weekly([1, 2, 3, 4]), as_of="2023-01-17")) == {"all": [1, 2]}
