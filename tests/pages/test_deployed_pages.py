"""The pages as deployed: behind a key, a proxy's path prefix and a work budget."""

import pytest
from playwright.sync_api import expect

from tests.pages.browser import assess
from tests.servers import serving


@pytest.fixture(scope="module")
def guarded():
    # The example's forecast holds 2,864 values, and its backtest 8,832.
    settings = {"BREAKBONE_API_KEYS": "right-key", "BREAKBONE_MAX_FORECAST_VALUES": "2500"}
    with serving("forecaster", settings) as server:
        yield server


def test_the_page_asks_for_the_key_and_then_for_as_much_as_the_budget_allows(visit, guarded):
    page = visit(guarded.url)
    page.get_by_role("button", name="simulated example").click()
    expect(page.get_by_role("alert")).to_contain_text("Enter the API key")
    for key, complaint in (("wrong-key", "not accepted"), ("“right-key”", "holds a character")):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(complaint)
    page.get_by_label("API key").fill(" right-key ")
    page.keyboard.press("Enter")
    expect(page.locator("#backtest")).to_contain_text("Fewer past dates were used")
    expect(page.locator(".chart").first.locator(".hover")).to_have_count(13 + 4)
    expect(page.get_by_label("Model")).to_contain_text("seasonal")
    assert page.context.storage_state() == {"cookies": [], "origins": []}


def test_both_pages_work_under_a_path_prefix(visit, classifier_server, forecaster_server):
    def behind_proxy(server):
        def forward(route):
            path, sent = route.request.url.removeprefix(prefix), route.request
            reply = server.http.request(sent.method, path, content=sent.post_data_buffer)
            route.fulfill(status=reply.status_code, headers=dict(reply.headers), body=reply.content)

        prefix = f"{server.url}/health/dengue/"
        return visit(prefix, prepare=lambda page: page.route(f"{prefix}**", forward))

    intake, forecast = behind_proxy(classifier_server), behind_proxy(forecaster_server)
    assess(intake)
    expect(intake.locator("#probability")).to_be_visible()
    forecast.get_by_role("button", name="simulated example").click()
    expect(forecast.locator("#backtest table").first).to_be_visible()


def test_only_scripts_and_styles_are_served(classifier_server):
    assert classifier_server.http.get("/static/base.css").headers["content-type"].startswith("text/css")
    for name in ("intake.html", "..%2Fintake.html", "..%2F__init__.py", "chart.js"):
        assert classifier_server.http.get(f"/static/{name}").status_code == 404
