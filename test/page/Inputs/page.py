"""Uses a page as a person does, with the pointer and the keyboard, and reads what it shows."""

import time
from pathlib import Path
from typing import Any, Callable

from browsers import webdriver

FIND = """const [selector, text] = arguments;
const found = [...document.querySelectorAll(selector)]
  .find(each => each.textContent.includes(text));
if (!found)
  throw Error(`there is no ${selector} with "${text}"`);
"""
CELLS = """const texts = row => [...row.cells].map(cell => cell.textContent);
const [heading, ...rows] = [...found.rows].map(texts);
return rows.map(row => Object.fromEntries(row.map((cell, i) => [heading[i], cell])));
"""


class Page:
    def __init__(self, browser: Any):
        self.browser = browser

    def open(self, file: str, fragment: str = "") -> None:
        """The query makes it a new document, even if the file is open already."""
        self.browser.get(f"{Path(file).resolve().as_uri()}?{time.monotonic_ns()}{fragment}")

    def script(self, code: str, *arguments: Any) -> Any:
        return self.browser.execute_script(code, *arguments)

    def wait(self, condition: Callable[[], Any]) -> None:
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)

    def text(self, selector: str) -> str:
        return str(self.script(FIND + "return found.textContent", selector, ""))

    def texts(self, selector: str) -> list[str]:
        return list(self.script(
            "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)",
            selector))

    def rows(self, table: str) -> list[dict[str, str]]:
        return list(self.script(FIND + CELLS, f"table[data-name='{table}']", ""))

    def facts(self) -> dict[str, str]:
        return dict(zip(self.texts("#panel dt"), self.texts("#panel dd")))

    def focused(self) -> str:
        return str(self.script("const element = document.activeElement;"
                               "return element.matches('a, button') ? element.textContent "
                               ": element.id"))

    def box(self, selector: str, text: str = "") -> dict[str, float]:
        return dict(self.script(FIND + "return found.getBoundingClientRect().toJSON()",
                                selector, text))

    def reveal(self, selector: str, text: str = "") -> Any:
        return self.script(FIND + "found.scrollIntoView({block: 'center'}); return found",
                           selector, text)

    def click(self, selector: str, text: str = "") -> None:
        self.reveal(selector, text).click()

    def choose(self, name: str, text: str) -> None:
        self.click(f"select[name='{name}'] option", text)

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self.browser, 0).send_keys(*keys).perform()

    def pointer(self, x: float, y: float, *steps: str) -> None:
        """Moves to a point in the window, and then takes steps such as "click"."""
        actions = webdriver.ActionChains(self.browser, 0).w3c_actions
        actions.pointer_action.move_to_location(round(x), round(y))
        for step in steps:
            getattr(actions.pointer_action, step)()
        actions.perform()

    def chart(self, view: str, expression: str) -> Any:
        return self.script(f"const {{chart}} = document.querySelector('#{view} chart-box');"
                           f"return {expression}")

    def series(self, label: str) -> list[dict[str, Any]]:
        return list(self.chart(
            "timeline", f"chart.data.datasets.find(each => each.label === '{label}').data"))

    def point(self, view: str, label: str, index: int) -> tuple[float, float]:
        """Where a point of a chart is in the window."""
        self.script("return new Promise(done => requestAnimationFrame(() => "
                    "requestAnimationFrame(() => done())))")  # It follows a change of its width.
        self.reveal(f"#{view} canvas")
        box = self.box(f"#{view} canvas")
        centre = self.chart(view, f"""chart.getDatasetMeta(chart.data.datasets.findIndex(
            each => each.label === '{label}')).data[{index}].getCenterPoint()""")
        return box["left"] + centre["x"], box["top"] + centre["y"]
