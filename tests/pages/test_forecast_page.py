import io
import re
from datetime import date

import polars as pl
import pytest
import xlsxwriter
from playwright.sync_api import expect

from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.data.simulate import history_table, simulated_panel
from breakbone_shared.tables import write_csv
from tests.pages.browser import PHONE, download, overflows, retype
from tests.servers import serving


def monthly(places, **options):
    panel = simulated_panel(places, 4, Frequency.MONTH, until=date(2020, 1, 1), **options)
    return history_table(panel).select("date", "location", "disease", "cases")


ONE_PLACE = monthly(1).select("date", "cases")


@pytest.fixture
def page(visit, forecaster_server):
    return visit(forecaster_server.url)


def upload(page, *contents):
    files = [
        {"name": f"{n}.csv", "mimeType": "text/plain", "buffer": each} for n, each in enumerate(contents)
    ]
    page.locator("#file").set_input_files(files)


def ranking(page):
    return page.locator(".places").first.locator(".ranking b")


def more_settings(page):
    page.get_by_text("More settings").click()
    return page.locator("#settings")


def test_the_example_on_a_phone_has_its_nowcast_map_numbers_backtest_and_bulletin(visit, forecaster_server):
    page, http = visit(forecaster_server.url, PHONE, timezone_id="America/Lima"), forecaster_server.http
    page.get_by_role("button", name="simulated example").press("Enter")
    example = http.get("/v1/example").content
    forecasts = http.post("/v1/forecast?totals=true", content=example).json()["forecasts"]
    [first] = [each for each in forecasts if each["rank"] == 1]
    expect(ranking(page).first).to_have_text(first["location"])
    expect(page.locator(".opening")).to_contain_text("reported so far")
    expect(page.locator(".map")).to_be_visible()
    row = page.locator(".places .ranking tbody tr").first
    expect(row.locator("td.nowcast")).to_contain_text(f"{first['current']['median']:,.0f}")
    expect(row.locator("td").nth(1)).to_contain_text(f"{first['horizon_total']['median']:,.0f}")
    expect(row.locator("td").nth(1)).to_be_visible()
    expect(page.locator(".charts .series").first.locator(".so-far")).to_have_count(len(first["nowcast"]))

    expect(page.locator("#backtest table")).to_be_visible()
    shown = page.locator("#backtest tbody tr").first.locator("td").all_inner_texts()
    assert "{} cases against {}".format(*shown) in page.locator("#backtest b").inner_text()
    assert not re.search(r"`|\b[a-z]+_[a-z]+\b", page.locator("main").inner_text())
    assert not overflows(page)
    assert download(page, "bulletin") == http.post("/v1/forecast?format=bulletin", content=example).content


def two_sheets():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as workbook:
        for sheet in ("Coast", "Hills"):
            ONE_PLACE.write_excel(workbook, sheet)
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "label", "reply"),
    [
        (two_sheets(), "Sheet", "Hills"),
        (write_csv(monthly(1).select("date", "location", a="cases", b="cases")), "Column of cases", "b"),
        (b"date,cases\n" + b"".join(b"01/%02d/2024,9\n" % n for n in range(1, 10)), "Order of day", "Day"),
        (b"week,cases\n" + b"".join(b"%d,9\n" % week for week in range(1, 30)), "Year", "2024"),
        (write_csv(ONE_PLACE.with_columns(pl.col("cases").cum_sum())), "Running totals", "Yes"),
        (
            write_csv(pl.concat([ONE_PLACE, ONE_PLACE.with_columns(pl.col("cases") + 1)])),
            "Columns to add over",
            "Every",
        ),
    ],
    ids=["sheet", "column", "date order", "year", "running totals", "repeated rows"],
)
def test_the_page_asks_for_what_the_file_leaves_open_and_forgets_it_for_the_next(page, content, label, reply):
    upload(page, content)
    asked = page.locator("#problem").get_by_label(label).first
    expect(asked).to_be_focused()
    page.keyboard.type(reply)
    page.get_by_role("button", name="Continue").click()
    expect(page.locator(".chart")).to_be_visible()
    upload(page, content)
    expect(asked).to_be_visible()


def test_a_doubt_stands_at_the_top_and_leads_to_its_setting(page):
    upload(page, b"year,week,cases\n" + b"".join(b"2024,%d,%d\n" % (n, n % 7) for n in range(1, 30)))
    expect(page.locator("#report > div > :first-child")).to_have_id("doubts")
    page.locator("#doubts").get_by_role("button", name="First day of the week").click()
    page.keyboard.type("Monday")
    page.keyboard.press("Tab")
    expect(page.locator("#report h2").first).to_contain_text("15 Jul 2024")


def test_diseases_are_chosen_from_those_in_the_file(page):
    upload(page, write_csv(monthly(1, diseases=("dengue", "zika"))))
    expect(page.locator(".opening")).to_have_count(2)
    for disease in ("zika", "dengue"):
        page.get_by_label("Disease", exact=True).select_option(disease)
        expect(page.locator("#report h2").first).to_contain_text(disease.title())
        expect(page.locator(".opening")).to_have_count(1)


def test_a_dropped_file_with_a_bad_row_replaces_the_report_and_names_the_row_as_text(page):
    upload(page, write_csv(ONE_PLACE))
    expect(page.locator(".chart")).to_be_visible()
    dropped = page.evaluate_handle(
        """text => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([text], "<i>new</i>.csv"));
          return transfer;
        }""",
        "date,cases\n2024-01-07,3\n2024-01-14,<b>x</b>\n2024-01-21,4\n",
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.locator("#files")).to_contain_text("<i>new</i>.csv")
    for text in ("Row 3, cases", "<b>x</b>"):
        expect(page.locator("#problem")).to_contain_text(text)
    expect(page.locator(".chart")).to_be_hidden()


def test_several_files_are_all_used_with_the_previous_forecast_among_them(page):
    table, last = monthly(2), date(2019, 12, 1)
    parts = [write_csv(part) for part in table.partition_by("location")]
    upload(page, write_csv(table.filter(pl.col("date") < last)))
    previous = download(page, "Save for next time")
    upload(page, *parts, previous)
    expect(page.locator("#changes")).to_contain_text("since the forecast of")
    assert sorted(ranking(page).all_inner_texts()) == ["Simulated 1", "Simulated 2"]
    page.locator("#files").get_by_role("button", name="Remove").last.click()
    expect(page.locator("#changes")).to_have_count(0)


def test_a_wrong_setting_can_be_mended_and_a_click_on_a_download_survives_the_change(page):
    upload(page, write_csv(ONE_PLACE))
    retype(page.get_by_role("textbox", name="Periods ahead"), "40")
    page.keyboard.press("Enter")
    retype(page.locator("#problem").get_by_label("Periods ahead"), "12")
    page.keyboard.press("Enter")
    expect(page.locator(".series")).to_contain_text("Season, Jan 2020 to Dec 2020")
    retype(page.get_by_role("textbox", name="Periods ahead"), "2")
    assert pl.read_csv(download(page, "Spreadsheet"))["horizon"].max() == 2


def test_a_report_that_arrives_while_a_setting_is_typed_leaves_the_focus_there(page):
    held = []
    page.route("**/v1/forecast?*", lambda route: held.append(route))
    with page.expect_request("**/v1/forecast?*"):
        upload(page, write_csv(ONE_PLACE))
    field = page.get_by_role("textbox", name="Periods ahead")
    field.click()
    held[0].continue_()
    expect(page.locator(".series")).to_be_visible()
    expect(field).to_be_focused()


def test_many_places_are_paged_searched_and_filtered_and_a_new_setting_keeps_the_view(page):
    more_settings(page).get_by_label("Model").select_option("baseline")
    renamed = pl.col("location").replace({"Simulated 077": "São Tomé <b>"})
    upload(page, write_csv(monthly(200).with_columns(renamed)))
    expect(ranking(page)).to_have_count(9)
    page.get_by_role("button", name="Next", exact=True).click()
    expect(page.get_by_text("Showing 10 to 18 of 200")).to_be_visible()
    expect(page.locator(".charts h3")).to_contain_text(ranking(page).all_inner_texts())
    normal = page.locator(".places button", has_text="Normal")
    normal.click()
    expect(page.locator(".places .ranking .badge")).to_have_text(["Normal"] * 9)
    normal.click()
    page.get_by_label("Find a place").fill("sao tome")
    expect(ranking(page)).to_have_text(["São Tomé <b>"])
    expect(page.locator("#backtest table")).to_be_visible()

    scrolled = page.evaluate("scrollY")
    page.evaluate("horizon.value = 2; horizon.dispatchEvent(new Event('change', {bubbles: true}))")
    expect(page.locator(".places thead")).to_contain_text("Following 2 months")
    expect(ranking(page)).to_have_text(["São Tomé <b>"])
    assert page.evaluate("scrollY") == scrolled > 0


def test_a_workbook_whose_header_differs_between_sheets_gives_another_disease(page, real_data):
    page.locator("#file").set_input_files(real_data / "formats" / "singapore_moh_weekly_bulletin_2020.xlsx")
    expect(page.locator(".chart .channel")).to_be_visible()
    page.get_by_label("Disease", exact=True).select_option("chikungunya")
    expect(page.locator("#report h2").first).to_contain_text("Chikungunya")


def test_the_page_asks_for_the_key_and_then_for_as_much_as_the_budget_allows(visit):
    settings = {"BREAKBONE_API_KEYS": "right-key", "BREAKBONE_MAX_FORECAST_VALUES": "220"}
    with serving("forecaster", settings) as server:
        page = visit(server.url)
        upload(page, write_csv(ONE_PLACE))
        complaint = page.locator("#key-problem")
        expect(complaint).to_contain_text("Enter the API key")
        for key, words in (("wrong-key", "not accepted"), ("“right-key”", "holds a character")):
            retype(page.get_by_label("API key"), key)
            page.keyboard.press("Enter")
            expect(complaint).to_contain_text(words)
        retype(page.get_by_label("API key"), " right-key ")
        page.keyboard.press("Enter")
        expect(page.locator(".chart")).to_be_visible()
        expect(page.locator("#backtest .hint, #backtest .problem").first).to_be_visible()
        expect(page.locator("#model")).to_contain_text("seasonal")
        assert page.context.storage_state() == {"cookies": [], "origins": []}


def test_the_page_follows_the_browsers_language_and_a_switch_keeps_the_file(visit, forecaster_server):
    page = visit(forecaster_server.url, PHONE, extra_http_headers={"Accept-Language": "pt-BR,en;q=0.5"})
    upload(page, write_csv(ONE_PLACE.with_columns(pl.col("cases") * 1000)))
    expect(page.locator(".opening")).to_contain_text(re.compile(r"dez\. de 2019.*\d\.000"))
    expect(page.locator(".translated")).to_be_visible()
    page.locator("#language").select_option("bn")
    expect(page.locator("#backtest table")).to_contain_text(re.compile("[\u09e6-\u09ef]"))
    assert not re.search("[0-9]", page.locator("#report .card").first.inner_text())
    assert not overflows(page)
    assert b'<html lang="bn">' in download(page, page.locator("#downloads .primary").inner_text())
