"""The installed Chromium, driven by Playwright, and what people do on the pages."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]
PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 900}

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield browser
        browser.close()


def answer(page, **answers):
    """Fill in the intake form: True is Yes, False is No, and text is typed."""
    for name, value in answers.items():
        if isinstance(value, bool):
            page.locator(f"[name={name}][value={str(value).lower()}]").check()
        else:
            page.locator(f"[name={name}]").fill(value)
            page.locator(f"[name={name}]").blur()


def answer_many(page, answers):
    """The same without a tap for each, which would take seconds."""
    texts = {
        name: str(value).lower() if isinstance(value, bool) else value for name, value in answers.items()
    }
    fill = "texts => Object.entries(texts).forEach(([name, text]) => (intake.elements[name].value = text))"
    page.evaluate(fill, texts)


def assess(page):
    page.locator("#assess").click()
    expect(page.locator("[data-state=current] .advice")).to_be_visible()


def upload(page, content, name="cases.csv"):
    page.locator("#file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def sheets_printed(page, paper):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def download(page, label):
    with page.expect_download() as saving:
        page.get_by_role("button", name=label).click()
    return saving.value.path().read_bytes()
