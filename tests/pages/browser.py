"""The installed Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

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


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield browser
        browser.close()


def answer(page, **answers):
    """Fill in the intake form as a person would: True is Yes, False is No, and text is typed."""
    for name, value in answers.items():
        if isinstance(value, bool):
            page.locator(f"[name={name}][value={str(value).lower()}]").check()
        else:
            page.locator(f"[name={name}]").fill(value)
            page.locator(f"[name={name}]").blur()
