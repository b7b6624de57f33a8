"""Opens a report in a real browser: Debian's chromium and chromium-driver."""

import os
import shutil
from dataclasses import dataclass

from selenium import webdriver

READ_PAGE = """
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
return {
    title: document.title,
    text: document.body.innerText,
    facts: Object.fromEntries(all("dt").map(dt => [dt.innerText, dt.nextSibling.innerText])),
    tables: all("table").map(t => all("tr", t).map(row => all("th,td", row).map(c => c.innerText))),
    images: all("img").map(image => image.alt),
    faults: [
        ...all("img").filter(image => !image.naturalWidth).map(image => `broken: ${image.alt}`),
        ...performance.getEntriesByType("resource").map(entry => `fetched: ${entry.name}`),
        ...(document.documentElement.scrollWidth > innerWidth ? ["wider than the window"] : []),
    ],
};
"""


@dataclass
class Page:
    title: str
    text: str
    facts: dict[str, str]
    tables: list[list[list[str]]]  # rows of cells, the header first
    images: list[str]  # captions


def open_report(path, screenshot=None):
    """What a reader sees. Fails on a broken image, a fetch, a console error or an overflow."""
    driver = shutil.which("chromedriver")
    assert driver, "install the packages chromium and chromium-driver"
    options = webdriver.ChromeOptions()
    options.add_argument("--headless")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # the sandbox cannot start as root
    options.add_argument("--disable-dev-shm-usage")
    options.add_argument("--disable-gpu")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.add_argument("--window-size=1200,2400")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.get(path.resolve().as_uri())
        page = browser.execute_script(READ_PAGE)
        faults = page.pop("faults") + browser.get_log("browser")
        if screenshot:
            browser.save_screenshot(screenshot)
    assert faults == []
    return Page(**page)
