"""Invented rows, laid out as in public files that were once misread or refused."""

import pytest

from breakbone_shared.errors import InputError
from tests.forecaster.data.reading.histories import codes, counts, csv, dates, question, read
from tests.workbooks import workbook


@pytest.mark.parametrize(
    "header",
    [
        "Country or Subregion,EW,Epidemiological Week (a),Total of Dengue Cases (b),Year",
        "country_or_subregion,EW,epi_week,total_cases,year",
    ],
)
def test_paho_lists_subregions_and_a_late_countrys_last_week_again(header):
    rows = [
        ("Alto", 4, 4, 12),
        ("Alto", 3, 2, 7),
        ("Alto", 2, 2, 6),
        ("Alto", 1, 1, 4),
        ("Isles", 1, "NA", 4),
    ]
    panel = read(csv(header, [(*row, 2023) for row in [*rows, ("Alto", 5, 5, 20)]]))
    assert counts(panel) == {"Alto": [None, 3, None, None, 8]}


@pytest.mark.parametrize("event", ["發病", "研判"])
@pytest.mark.parametrize(("unit", "last"), [("週別", "2023-01-15"), ("月份", "2023-03-01")])
def test_taiwans_tables(event, unit, last):
    rows = [(1, "東區", "F", 2), (1, "西區", "F", 3), (3, "東區", "M", 4)]
    header = f"確定病名,{event}年份,縣市,{event}{unit},鄉鎮,性別,確定病例數"
    panel = read(csv(header, [("登革熱", 2023, "青山縣", *row) for row in rows]))
    assert (dates(panel)[-1], counts(panel)) == (last, {"青山縣": [5, 0, 4]})


def test_sivigila_leaves_out_discarded_cases_and_reports_of_deaths():
    rows = [(210, 0), (220, 3), (210, 6), (580, 3)]
    listing = csv("ini_sin_,cod_eve,ajuste_", [("2024-06-10", *row) for row in rows])
    assert counts(read(listing)) == {"all": [2]}
    assert counts(read(listing, where=["ajuste=*"])) == {"all": [3]}


def test_colombias_municipal_codes_repeat_in_each_department():
    table = csv("SEMANA,ANO,COD_DPTO_O,COD_MUN_O,conteo", [(1, 2019, 5, 1, 2), (1, 2019, 8, 1, 3)])
    assert counts(read(table, period="week")) == {"1 (5)": [2], "1 (8)": [3]}


def test_census_divisions_are_not_places():
    header = "Reporting Area,MMWR Year,MMWR Week,Dengue"
    rows = [(place, 2022, week, week) for place in ("SOUTH ATLANTIC", "NORTHVALE") for week in (1, 2)]
    assert counts(read(csv(header, rows))) == {"NORTHVALE": [1, 2]}
    assert question(csv(header, rows[:2])) == ("where", ["Reporting Area=SOUTH ATLANTIC"])


def test_searches_for_symptoms_beside_cases_are_no_patients():
    assert counts(read("Week,Cases,Fever,Headache\n2022-01-02,60,14,4\n2022-01-09,36,20,4")) == {
        "all": [60, 36]
    }


def test_a_years_table_of_months_has_a_total_codes_and_zeros_to_fill_in():
    table = "PCODE,RDHS,January,February,March,Total Cases\nXX11,Alto,90,80,0,170\nXX12,Bajo,0,40,0,40"
    assert counts(read(table, year=2022)) == {"Alto": [90, 80], "Bajo": [0, 40]}
    assert counts(read(table, year=2022, missing="zero"))["Alto"] == [90, 80, 0]
    assert counts(read(table.replace("80", "8"), year=2022))["Alto"] == [90, 8, 0]


def test_tabnet_by_year_and_month_or_week():
    months = read(
        "Ano 1º Sintoma(s);Ign/Em Branco;Nov;Dez;Total\nEm Branco/ign;3;1;-;4\n2022;-;1;2;3\n2023;-;3;4;7"
    )
    assert (dates(months)[0], months.locations, months.cases[0, -2:].tolist()) == (
        "2022-11-01",
        ("all",),
        [3, 4],
    )
    weeks = read("Semana epidem. 1º Sintomas(s);2023\nEm Branco/ign;9\nSemana 01;3\nSemana 02;5")
    assert (dates(weeks)[0], counts(weeks)) == ("2023-01-01", {"all": [3, 5]})
    assert "rows_skipped" in codes(weeks)


def test_a_week_in_two_rows_is_added_up_only_when_asked():
    table = "year,week,district,cases\n2024,43,A,30\n2024,44,A,6\n2024,44,A,24"
    assert question(table) == ("sum_over", ["*"])
    assert counts(read(table, sum_over=["*"])) == {"A": [30, 30]}
    assert question(table.replace(",24", ",6")) == (None, None)


def test_diseases_under_any_header_are_not_added_together():
    rows = [
        (day, "NA", *row) for day in ("2016-01-09", "2016-01-16") for row in [("dengue_n", 5), ("zika_n", 2)]
    ]
    table = csv("report_date,time_period,data_field,value", rows)
    panel = read(table)
    assert (panel.diseases, panel.cases.tolist()) == (("dengue", "zika"), [[5, 5], [2, 2]])


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("44\n39\n57\n53\n29\n45", "no column holds dates"),
        ("Year,Month,Cases\n3024,Jan,4", "Jan 3024"),
        ("Cases,Year\n24,2017\n22,2017.0192\n19,2017.0385", "no column holds dates"),
        (workbook({"A": [["date", "cases"], ["2024-01-07", 3], ["2024-01-14", "#DIV/0!"]]}), "row 3.*DIV"),
    ],
    ids=["no header", "mistyped year", "fractions of years", "error cell"],
)
def test_the_refusal_names_the_cause(source, complaint):
    with pytest.raises(InputError, match=complaint):
        read(source)


def test_a_year_whose_cases_have_no_week_had_no_zeros():
    panel = read(
        "Ano notificação;Em Branco/ign;Semana 51;Semana 52;Total\n2020;48;-;-;48\n2021;1;-;4;5\n2022;-;2;3;5"
    )
    assert counts(panel)["all"][:2] == [None, None]
    assert counts(panel)["all"][53:55] == [0, 4]


def test_wards_are_not_weeks():
    assert counts(read("Ward,2024-01-07,2024-01-14\nW1,1,2\nW2,3,4")) == {"W1": [1, 2], "W2": [3, 4]}


@pytest.mark.parametrize(("header", "year"), [("จังหวัด,ปี,เดือน,จำนวนผู้ป่วย", 2567), ("জেলা,বছর,মাস,আক্রান্ত", "২০২৪")])
def test_thai_and_bengali_headers_and_years(header, year):
    panel = read(csv(header, [("Nan", year, 1, 4), ("Nan", year, 2, 7)]))
    assert (dates(panel), counts(panel)) == (["2024-01-01", "2024-02-01"], {"Nan": [4, 7]})


@pytest.mark.parametrize("wide", [False, True])
def test_each_place_stops_filling_in_the_year_in_its_own_time(wide):
    given = {"Alto": [300, 200, 150, 0], "Bajo": [400, 500, 0, 0], "Chico": [3, 0, 0, 0]}
    months = ["2023-09", "2023-10", "2023-11", "2023-12"]
    rows = [(place, *pair) for place, each in given.items() for pair in zip(months, each, strict=True)]
    table = csv("location,month,cases", rows)
    if wide:
        table = csv(",".join(["location", *months]), [(place, *each) for place, each in given.items()])
    assert counts(read(table)) == {"Alto": [300, 200, 150], "Bajo": [400, 500, None], "Chico": [3, 0, 0]}
    assert counts(read(table, missing="zero")) == given


def test_a_place_that_is_often_at_zero_keeps_the_zeros_after_an_outbreak():
    given = {"Alto": [300, 200, 150, 90, 80, 70], "Bajo": [0, 0, 0, 216, 0, 0]}
    rows = [(f"2023-{7 + at:02}", place, n) for place, each in given.items() for at, n in enumerate(each)]
    assert counts(read(csv("month,location,cases", rows))) == given


def test_final_zeros_that_stop_within_the_year_are_counts():
    assert counts(read("month,cases\n2023-04,300\n2023-05,0\n2023-06,0")) == {"all": [300, 0, 0]}


def test_a_zero_that_only_marks_an_empty_week_does_not_make_absent_rows_gaps():
    rows = [(1, "A", 1), (1, "B", 1), (2, "Sin dato", 0), (3, "A", 1), (4, "B", 1), (5, "A", 1)]
    panel = read(csv("ano,semana,distrito,casos", [(2024, *row) for row in rows]))
    assert counts(panel)["B"] == [1, 0, 0, 1, 0]


def test_sinan_counts_by_residence_and_not_by_hospital():
    header = "DT_NOTIFIC,DT_SIN_PRI,SG_UF,ID_MN_RESI,HOSPITALIZ,UF,MUNICIPIO,CLASSI_FIN"
    rows = [(310620, 2, "", ""), (310620, 2, "", ""), (311860, 1, 35, 355030)]
    panel = read(csv(header, [("2024-03-12", "2024-03-10", 31, *row, 10) for row in rows]))
    assert counts(panel) == {"310620": [2], "311860": [1]}


def test_nndss_keeps_new_york_city_which_is_in_no_states_count():
    header = "Reporting Area,Current MMWR Year,MMWR WEEK,Label,Current week,LOCATION2"
    areas = ["NEW YORK CITY", "MIDDLE ATLANTIC", "U.S. Residents"]
    rows = [(area, 2024, week, "Dengue", week, area) for area in areas for week in (2, 3)]
    assert counts(read(csv(header, rows))) == {"NEW YORK CITY": [2, 3]}


def test_argentinas_workbook_heads_its_counts_total():
    header = "ID_PROV_INDEC_RESIDENCIA,PROVINCIA_RESIDENCIA,ANIO_MIN,SEPI_MIN,Total"
    assert counts(read(csv(header, [(66, "Salta", 2023, 1, 4), (66, "Salta", 2023, 2, 9)]))) == {
        "Salta": [4, 9]
    }


@pytest.mark.parametrize(
    "table",
    [
        "Month,2566,2567\nJan,,4\nFeb,,7",
        "date,cases\n1 Jan 2567,4\n1 Feb 2567,7",
        "মাস,২০২৩,২০২৪\nজানুয়ারি,,4\nফেব্রুয়ারি,,7",
    ],
)
def test_thai_years_and_bengali_months_in_any_layout(table):
    panel = read(table)
    assert (dates(panel)[-1], counts(panel)["all"][-2:]) == ("2024-02-01", [4, 7])


@pytest.mark.parametrize(
    "header", ["DT_SIN_PRI,ID_MN_RESI,CLASSI_FIN", '"DT_SIN_PRI,D","ID_MN_RESI,C,6","CLASSI_FIN,N,2,0"']
)
def test_part_of_a_sinan_file_still_leaves_out_discarded_cases(header):
    assert counts(read(csv(header, [("2024-03-10", 310620, 10), ("2024-03-10", 310620, 5)]))) == {
        "310620": [1]
    }


def test_deaths_are_no_place():
    table = "Date,Alto,Bajo,Deaths\n2024-01-07,5,6,1\n2024-01-14,4,8,0"
    assert counts(read(table, by_place=True)) == {"Alto": [5, 4], "Bajo": [6, 8]}


def test_project_tycho_lists_deaths_in_rows_of_their_own():
    rows = [(0, "2005-01-01", "2005-01-31", 9), (1, "2005-01-01", "2005-01-31", 1)]
    rows += [(0, "2005-02-01", "2005-02-28", 7), (0, "2005-01-01", "2005-12-31", 90)]
    assert counts(read(csv("Fatalities,PeriodStartDate,PeriodEndDate,CountValue", rows))) == {"all": [9, 7]}
