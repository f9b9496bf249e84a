"""Prints what Valgrind's DHAT viewer makes of a file, in Chromium.

usage: dhat_viewer.py FILE
"""

import sys
from pathlib import Path

from browsers import chromium
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

with chromium() as browser:
    browser.get("file:///usr/libexec/valgrind/dh_view.html")
    body = browser.find_element(By.TAG_NAME, "body")
    body.find_element(By.CSS_SELECTOR, "[type=file]").send_keys(str(Path(sys.argv[1]).resolve()))
    WebDriverWait(browser, 30, 0.1).until(lambda _: "Invocation" in body.text)
    print(body.text)
