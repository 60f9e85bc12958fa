"""One set of cases, written in every way that tells when each became known."""

from collections import Counter

import numpy as np
import polars as pl
import pytest

from breakbone_forecaster.data.simulate import example_table
from breakbone_shared.arrays import ONE_DAY
from breakbone_shared.errors import InputError
from tests.forecaster.data.reading.histories import codes, counts, csv, dates, question, read

RANDOM = np.random.default_rng(0)
SUNDAYS = np.datetime64("2024-01-07") + 7 * ONE_DAY * np.arange(10)
SATURDAYS = SUNDAYS + 6 * ONE_DAY
ONSETS = SUNDAYS[0] + RANDOM.integers(0, 70, 900)
CASES = [
    (onset, onset + delay, place, sex)
    for onset, delay, place, sex in zip(
        ONSETS,
        RANDOM.geometric(0.15, 900) - 1,
        RANDOM.choice(["A", "B"], 900),
        RANDOM.choice(["F", "M"], 900),
        strict=True,
    )
    if onset + delay <= SATURDAYS[-1]
]


def week(day):
    return SUNDAYS[day >= SUNDAYS][-1]


def known(day):
    tally = Counter((week(onset), place) for onset, report, place, _ in CASES if report <= day)
    return [(sunday, place, tally[sunday, place]) for sunday in SUNDAYS[day >= SUNDAYS] for place in "AB"]


def by_sex(day):
    tally = Counter((week(onset), place, sex) for onset, report, place, sex in CASES if report <= day)
    return {(*cell, count) for cell, count in tally.items()}


def download(day):
    return csv("date,location,cases", known(day))


FORMS = {
    "line list": csv("onset_date,report_date,location,sex", CASES),
    "reports": csv(
        "date,report_date,location,cases",
        [(*cell, n) for cell, n in Counter((week(c[0]), *c[1:3]) for c in CASES).items()],
    ),
    "whole downloads": csv(
        "as_of,date,location,cases", [(day, *row) for day in SATURDAYS[::-1] for row in known(day)]
    ),
    "changes": csv(
        "as_of,date,location,cases",
        [(day, *row) for day in SATURDAYS for row in known(day) if row not in known(day - 7 * ONE_DAY)],
    ),
    "changes by sex": csv(
        "as_of,date,location,sex,cases",
        [(day, *row) for day in SATURDAYS for row in sorted(by_sex(day) - by_sex(day - 7 * ONE_DAY))],
    ),
    "dated files": {f"cases_{day}.csv": download(day) for day in RANDOM.permutation(SATURDAYS)},
    "files with as_of": {
        f"{number}.csv": csv("as_of,date,location,cases", [(day, *row) for row in known(day)])
        for number, day in enumerate(RANDOM.permutation(SATURDAYS))
    },
    "dated line lists": {
        f"{day}.csv": csv("onset_date,location", [(c[0], c[2]) for c in CASES if c[1] <= day])
        for day in SATURDAYS
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_tells_what_was_known_each_week(form):
    panel = read(FORMS[form])
    assert dates(panel) == SUNDAYS.astype(str).tolist()
    assert panel.revisions.made.all()
    for periods, day in enumerate(SATURDAYS, 1):
        assert counts(panel.as_known(periods)) == counts(read(download(day)))
    then = read(FORMS[form], as_of=str(SATURDAYS[5]))
    np.testing.assert_array_equal(then.by_delay(6, 6), panel.as_known(6).by_delay(6, 6))


def test_a_list_cut_midweek_is_compared_with_earlier_midweeks():
    panel = read(FORMS["line list"], as_of=str(SUNDAYS[7] + 2 * ONE_DAY))
    assert counts(panel.as_known(5)) == counts(read(download(SUNDAYS[4] + 2 * ONE_DAY)))


def test_the_last_report_sets_the_origin_even_with_no_case_in_its_period():
    text = "date,report_date,cases\n2024-01-01,2024-01-08,2\n2024-01-08,2024-01-08,1\n2024-01-08,2024-01-22,2"
    assert counts(read(text)) == {"all": [2, 3, 0, 0]}
    assert counts(read(text, as_of="2024-01-16")) == {"all": [2, 1, 0]}


def test_a_missed_or_late_download_keeps_its_place():
    days = [*SATURDAYS[:3], SATURDAYS[4] + 2 * ONE_DAY, *SATURDAYS[5:]]
    panel = read({f"{day}.csv": download(SATURDAYS[day >= SATURDAYS][-1]) for day in days})
    assert np.flatnonzero(~panel.revisions.made).tolist() == [3]
    assert np.isnan(panel.by_delay(10, 1)[0, :, 0]).tolist() == [n == 3 for n in range(10)]


def test_files_that_repeat_periods_must_be_dated():
    with pytest.raises(InputError, match="does not say when"):
        read({"old.csv": download(SATURDAYS[4]), "new.csv": download(SATURDAYS[5])})
    with pytest.raises(InputError, match="does not say when"):
        read({"a.csv": FORMS["line list"], "copy.csv": FORMS["line list"]})


def test_other_files_are_parts_of_one_history():
    assert counts(read({"a": "date,cases\n2023-12,1", "b": "date,cases\n2024-01,2"})) == {"all": [1, 2]}
    assert read({"dengue.csv": "date,cases\n2024-01,1", "zika.csv": "date,cases\n2024-01,2"}).diseases == (
        "dengue",
        "zika",
    )
    with pytest.raises(InputError, match=r"row 2, cases.*'b'"):
        read({"a": "date,cases\n2023-12,1", "b": "date,cases\n2024-01,x"})


@pytest.mark.parametrize(("period", "shape"), [("day", (2, 70)), ("week", (2, 10)), ("month", (2, 3))])
def test_a_line_list_is_counted_by_any_period(period, shape):
    panel = read(FORMS["line list"], period=period, where=["sex!=M"])
    assert (panel.cases.shape, panel.cases.sum()) == (shape, sum(case[3] == "F" for case in CASES))
    assert question(FORMS["line list"], where=["sex=X"]) == ("where", ["sex=F", "sex=M"])


def test_a_few_impossible_dates_are_set_aside_and_many_are_refused():
    wrong = (
        "\n1970-12-06,2024-02-01,A,F\n2024-02-09,2024-02-01,A,F\n,2024-02-01,A,F\n2024-02-01,2124-02-01,A,F"
    )
    panel = read(FORMS["line list"] + wrong)
    assert counts(panel) == counts(read(FORMS["line list"]))
    assert [note.message.parameters["count"] for note in panel.notes if note.code == "rows_skipped"] == [4]
    with pytest.raises(InputError, match=f"row {len(CASES) + 2}"):
        read(FORMS["line list"] + wrong * 20)


def test_a_list_without_report_dates_marks_its_unfinished_week():
    panel = read("onset_date\n2024-01-08\n2024-01-23\n2024-01-23")
    assert (counts(panel), panel.incomplete, panel.revisions) == ({"all": [1, 0, 2]}, 1, None)


def test_revisions_survive_selecting_summing_and_cutting():
    panel = read(FORMS["line list"])
    stood = panel.by_delay(10, 10)
    np.testing.assert_array_equal(panel.select(np.array([1, 0, 1])).by_delay(10, 10), stood[[1, 0, 1]])
    np.testing.assert_array_equal(
        panel.summed(["Total"], [np.arange(2)]).by_delay(10, 10)[0], stood.sum(axis=0)
    )
    assert counts(panel.first(6).as_known(4)) == counts(panel.as_known(4))
    np.testing.assert_array_equal(panel.first(6).cases, panel.cases[:, :6])


def test_the_example_has_regions_coordinates_and_late_reports():
    panel = read(example_table())
    assert (len(set(panel.regions["region"])), panel.coordinates.shape, codes(panel)) == (2, (6, 2), set())
    stood = np.nansum(panel.by_delay(40, 8)[:, :30], axis=(0, 1))
    assert 0.3 < stood[0] / stood[-1] < 0.6


def test_real_downloads_replay_exactly(real_data):
    rows = pl.read_csv(real_data / "live/brazil_states.csv.gz")
    then = (
        rows.filter(pl.col("as_of") <= "2024-07-07").sort("as_of").unique(["date", "location"], keep="last")
    )
    snapshot = read(then.drop("as_of"))
    assert counts(read(rows).as_known(len(snapshot.dates))) == counts(snapshot)
