"""Opens an export in Chromium, with no network.

usage: browse.py page|dhat FILE
"""

import sys
from pathlib import Path
from typing import Any

import selenium.webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

webdriver: Any = selenium.webdriver  # It is only partly annotated.
MARKUP = "</script><b>"


def start_browser() -> Any:
    options = webdriver.ChromeOptions()
    for flag in ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                 "--window-size=1400,2400", "--host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)


def element(selector: str) -> Any:
    return browser.find_element(By.CSS_SELECTOR, selector)


def wait_for(selector: str, text: str) -> None:
    WebDriverWait(browser, 30, 0.1).until(lambda _: text in element(selector).text,
                                          f"no {text!r} in {selector}")


def click_flame(share: float, row: int) -> None:
    canvas = element("#flame-canvas")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", canvas)
    x, y = (share - 0.5) * canvas.size["width"], 21 * row + 10 - canvas.size["height"] / 2
    webdriver.ActionChains(browser, 0).move_to_element_with_offset(canvas, x, y).click().perform()


def page(path: Path) -> None:
    browser.get(path.as_uri())
    assert "1.03 MiB" in element("#cards").text  # 1 MiB + 2 x 16 KiB + 4 bytes
    for view in ["timeline", "findings", "flame", "sites", "matrix", "density", "heat"]:
        assert element(f"#{view}").is_displayed(), view
    assert "48.0 KiB" in element("#matrix-table").text
    element("#matrix-view [value=launches]").click()
    wait_for("#matrix-table", "#5 total")
    element("#timeline-view [value=stack]").click()
    assert "mark 3: =1+1" in browser.execute_script(
        "return Chart.getChart('timeline-chart').data.datasets"
        "  .flatMap(series => series.data.map(point => point.text))")

    # The rows are "all", main, the function that makes the spare buffer, and hipMalloc.
    element("#flame-space [value=device]").click()
    click_flame(0.5, 2)
    wait_for("#flame-focus", f"{MARKUP} pipeline.hip:21: 1.00 MiB, 97.0%")
    click_flame(0.99, 3)  # Only after the zoom does the spare buffer reach this far.
    wait_for("#details h2", MARKUP)
    element("#details button").click()
    element("#flame-reset").click()
    wait_for("#flame-focus", "all: 1.03 MiB")

    element("#search").send_keys("pipeline.hip:26")
    wait_for("#flame-matches", "16.0 KiB, 1.5%")
    wait_for("#sites-count", "1 of 1.")

    assert element("#command").text.endswith(MARKUP)
    assert not browser.find_elements(By.CSS_SELECTOR, "b:not(.card > b)")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert (messages := browser.get_log("browser")) == [], messages


def dhat(path: Path) -> None:
    browser.get("file:///usr/libexec/valgrind/dh_view.html")
    element("input[type=file]").send_keys(str(path))
    wait_for("body", "Invocation")
    print(element("body").text)


if __name__ == "__main__":
    with start_browser() as browser:
        globals()[sys.argv[1]](Path(sys.argv[2]).resolve())
