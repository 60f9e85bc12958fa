import pytest
from playwright.sync_api import expect

from breakbone_shared.schema.patient import BY_NAME, FINDINGS
from tests.pages.browser import PHONE, answer, answer_many, assess, overflows, sheets_printed

FLAGS = [feature.name for feature in FINDINGS if feature.kind == "flag"]
MARKUP = "<img src=x><b>Ana</b>"


@pytest.fixture
def page(visit, classifier_server):
    return visit(classifier_server.url, PHONE)


def verdict(page):
    return page.locator(".verdict h2")


def sent_by(page, action):
    with page.expect_request("**/v1/triage") as request:
        action(page)
    return request.value.post_data_json


def test_the_form_is_the_schema_with_danger_signs_first_and_nothing_answered(page):
    names = page.locator(".field").evaluate_all("fields => fields.map(field => field.dataset.name)")
    danger = {name for name in BY_NAME if BY_NAME[name].group == "danger"}
    assert sorted(names) == sorted(BY_NAME)
    assert set(names[: len(danger)]) == danger
    assert sent_by(page, assess) == {}
    expect(verdict(page)).to_have_text("Check not finished")
    assert not overflows(page)
    targets = page.locator("input:visible, button:visible")
    assert min(targets.evaluate_all("all => all.map(each => each.offsetHeight)")) >= 44


def test_a_danger_sign_answered_by_keyboard_is_assessed_at_once(page):
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("radiogroup", name="Signs of shock").get_by_label("Yes")).to_be_checked()
    expect(page.get_by_role("status")).to_have_text("Emergency")
    expect(page.get_by_role("status")).to_be_in_viewport()


def test_the_result_is_the_apis_in_order_and_its_waterfall_adds_up(page, classifier_server):
    answer(
        page, fever=True, rash=True, cough=True, age="18", temperature_c="39,2", wbc="3.4", platelets="320"
    )
    page.get_by_label("Unit").select_option("months")
    sent = sent_by(page, assess)
    numbers = {"age": 1.5, "temperature_c": 39.2, "wbc": 3.4, "platelets": 320}
    assert sent == {"fever": True, "rash": True, "cough": True, **numbers}
    reply = classifier_server.http.post("/v1/triage", json=sent).json()

    assert page.locator("#result h2:visible").all_inner_texts() == [
        "Check not finished",
        "Chance that this is dengue",
        "What moved the chance",
        "Ask next",
    ]
    expect(verdict(page)).to_be_in_viewport()
    expect(page.locator("#probability")).to_have_text(f"{reply['probability']:.0%}")
    text = page.locator("#result").inner_text()
    assert all(line in text for line in [*reply["advice"], reply["evidence"]["summary"]])
    start, *steps, end = page.locator(".effect").all_inner_texts()
    points = [
        int(step.replace("raises by ", "").replace("lowers by ", "-")) for step in steps if " by " in step
    ]
    assert min(points) < 0 < max(points)
    assert int(start[:-1]) + sum(points) == int(end[:-1])


def test_without_a_fever_there_is_an_urgency_and_no_probability(page):
    answer(page, fever=False, abdominal_pain=True)
    expect(verdict(page)).to_have_text("Hospital today")
    expect(page.locator("#result")).to_contain_text("No probability is given")
    expect(page.locator("#probability, .waterfall")).to_have_count(0)


@pytest.mark.parametrize("typed", ["95000", "95,000", "1e999"])
def test_a_refused_value_does_not_hide_an_emergency(page, typed):
    answer(page, platelets=typed, convulsions=True)
    expect(verdict(page)).to_have_text("Emergency")
    expect(page.locator("#platelets-fault")).to_contain_text("95000 per µL is 95")
    page.get_by_role("alert").get_by_role("button", name="Platelet count").click()
    expect(page.locator("[name=platelets][aria-invalid=true]")).to_be_focused()


def test_nor_does_a_lost_connection(page):
    assess(page)
    page.context.set_offline(True)
    answer(page, shock_signs=True)
    expect(page.locator(".verdict")).to_contain_text("Get a clinician now")
    expect(page.locator("#probability")).to_have_count(0)
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(verdict(page)).to_have_text("Emergency")


def test_a_result_is_withdrawn_as_soon_as_an_answer_changes(page):
    answer_many(page, dict.fromkeys(FLAGS, False) | {"fever": True, "age": "30", "temperature_c": "38"})
    assess(page)
    expect(verdict(page)).to_have_text("Home care")
    page.locator("[name=platelets]").press_sequentially("20")
    expect(page.get_by_role("status")).to_have_text("Answers changed")
    expect(page.locator("#outdated")).to_be_visible()
    page.emulate_media(media="print")
    expect(verdict(page)).to_be_hidden()
    page.emulate_media(media="screen")
    page.locator("[name=platelets]").blur()
    expect(page.get_by_role("status")).to_have_text("Hospital today")


def test_the_next_question_is_answered_in_place_and_a_double_tap_answers_only_one(page):
    assess(page)
    question = page.locator("#question")
    no = question.get_by_role("button", name="No")
    expect(no).to_be_enabled()
    # Low on the screen, where the end of the page cannot hold the buttons in place by chance.
    no.evaluate("button => scrollBy(0, button.getBoundingClientRect().top - 0.75 * innerHeight)")
    box = no.bounding_box()
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(question).to_contain_text(BY_NAME["impaired_consciousness"].question)
    assert no.bounding_box() == pytest.approx(box, abs=2)
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(page.locator("[name=shock_signs][value=false]")).to_be_checked()
    expect(page.locator("[name=impaired_consciousness][value='']")).to_be_checked()
    page.clock.resume()
    question.get_by_role("button", name="Yes").click()
    expect(verdict(page)).to_have_text("Emergency")
    expect(verdict(page)).to_be_in_viewport()


def test_a_number_is_answered_in_place_with_its_unit(page):
    answer_many(page, dict.fromkeys(FLAGS, False))
    assess(page)
    question = page.locator("#question")
    question.get_by_label("Unit").select_option("weeks")
    question.get_by_role("textbox", name="Age").fill("6")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("Age under 3 months")


def test_the_next_patient_inherits_nothing_not_even_a_late_reply(page):
    answer(page, id="A-17", pretest_probability="0.1")
    held = []
    page.route("**/v1/triage", lambda route: held.append(route))
    sent_by(page, lambda page: answer(page, shock_signs=True))
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Next patient").click()
    page.unroute("**/v1/triage")
    expect(page.locator("#result")).to_be_empty()
    expect(page.get_by_role("radiogroup", name="Signs of shock")).to_be_in_viewport()
    assert sent_by(page, assess) == {"pretest_probability": 0.1}


def test_a_patient_leaves_no_trace(page, classifier_server):
    answer(page, id="A-17", age="41", rash=True)
    page.get_by_text("API key").first.click()
    page.get_by_label("API key").fill("a-key")
    assess(page)
    assert page.url == f"{classifier_server.url}/"
    assert page.context.storage_state(indexed_db=True) == {"cookies": [], "origins": []}
    assert page.evaluate("sessionStorage.length") == 0
    page.goto(f"{classifier_server.url}/livez")
    page.go_back()
    expect(page.locator("#api-key")).to_have_value("")
    assert sent_by(page, assess) == {}


@pytest.mark.parametrize("yes", [True, False])
def test_everything_answered_prints_on_one_sheet_with_the_id_as_text(page, yes):
    numbers = {"age": "0.1", "illness_day": "30", "temperature_c": "44", "wbc": "150", "platelets": "12"}
    more = {"haematocrit": "75", "lymphocyte_percent": "99", "sex": "female", "id": MARKUP * 9, "fever": True}
    answer_many(page, dict.fromkeys(FLAGS, yes) | numbers | more)
    assess(page)
    assert [sheets_printed(page, paper) for paper in ("A4", "Letter")] == [1, 1]
    page.emulate_media(media="print")
    sheet = page.locator("body").inner_text()
    assert all(feature.label in sheet for feature in FINDINGS)
    assert MARKUP in sheet
    assert "not an approved medical device" in sheet
