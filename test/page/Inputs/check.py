"""Checks the pages of app.hip against the command line, and against the arithmetic in that file.

usage: check.py chromium|firefox CHECK...
It runs in the folder that has the profiles. Any error on the browser's console fails a check.
"""

import functools
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import browsers
from page import Page
from selenium.webdriver.common.keys import Keys

MARKUP = "</script><b>"
MIB = 1 << 20
SOURCE = (Path(__file__).parent / "app.hip").read_text().splitlines()


@functools.cache
def run(*words: str) -> str:
    return subprocess.run(["gpu-memprof", *words], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def tool(command: str, *words: str) -> str:
    """Figures need no sources, and parsing them takes a second."""
    return run(command, "--no-sources", *words)


def page_of(*words: str, command: str = "export") -> str:
    path = re.sub(r"\W", "_", " ".join([command, *words])) + ".html"
    run(command, "--format", "html", "-o", path, *words)
    return path


def printed(output: str, ending: str) -> list[str]:
    """The cells of the first row of a table that ends in this way."""
    row = next(row for row in output.splitlines() if row.endswith(ending))
    return re.split(r"\s{2,}", row.strip())


def line(name: str) -> int:
    return 1 + next(i for i, text in enumerate(SOURCE) if f"// @{name}" in text)


def place(name: str) -> str:
    return f"app.hip:{line(name)}"


def column(rows: list[dict[str, str]], *headings: str) -> list[str]:
    return [row[heading] for row in rows for heading in headings]


def same(*values: Any) -> None:
    assert all(value == values[0] for value in values), values


def frames(page: Page) -> None:
    page.open(page_of("app.prof"))
    # 8 MiB + 4 MiB + 512 KiB + 16 KiB + 4 bytes, and none of the host's 2 MiB.
    page.click(".flame button", "the device peak")
    assert f"Live at {page.text('#panel h2')}\n".replace("µ", "u") in tool("live", "app.prof")
    same(page.facts()["at the device peak"], "13,123,588 bytes (12.5 MiB)")
    same(page.texts("[name='flame.space'] option"), ["host", "device", "pool"])

    page.choose("flame.measure", "allocations")
    page.click(".flame button", f"main {place('prepare')}")
    row = printed(tool("report", "--sort", "allocs", "app.prof"), f"scratch {place('scratch')}")
    same(page.facts()["allocations"], row[0], "324")
    same(page.facts()["allocated"], f"10,544 bytes ({row[2]})")
    stacks = page.rows("panel")
    same(column(stacks, "allocations"), ["300", "15", "7", "2"])
    same(len(set(column(stacks, "call stack"))), 4)  # The last two differ only in a column.
    same(page.box(".flame button", place("prepare"))["width"], page.box(".flame")["width"])
    page.click("#panel tbody tr:nth-child(2) td:last-child")
    same(page.facts()["allocated"], "240 bytes")


def rows(page: Page) -> None:
    page.open(page_of("app.prof"))
    page.click("#sites th button", "allocations")
    first = page.rows("sites")[0]
    same(column([first], "allocations", "at peak", "allocated", "accesses"),
         printed(tool("report", "--sort", "allocs", "app.prof"), place("scratch"))[:4])
    page.click("#sites tbody button", "(4 stacks)")
    same(column(page.rows("panel"), "allocations"), ["300", "15", "7", "2"])
    page.click("#sites th button", "allocations")
    same(page.rows("sites")[0]["allocations"], "1")

    # The driver's own blocks have no accesses, and come last in either order.
    page.click("#sites .more button")
    for expected in ["2,048", "0"]:  # 8,192 atomics on 4 bytes
        page.click("#sites th button", "per byte")
        densities = column(page.rows("sites"), "per byte")
        same((densities[0], densities[-1]), (expected, "not measured"))
    tie = next(row for row in page.rows("sites") if place("tie") in row["site"])
    same(tie["lost"], "1.12 KiB")
    assert re.search(f"1.12 KiB .*{place('tie')}", tool("report", "--sort", "lost", "app.prof"))
    page.click("[name='sites.stacks']")
    labels = column(page.rows("sites"), "site")
    contexts = json.loads(tool("export", "--format", "json", "app.prof"))["contexts"]
    same(len(labels), len(set(labels)), len(contexts))


def marks(page: Page) -> None:
    page.open(page_of("app.prof"))
    live = re.sub(" +", " ", tool("live", "--mark", "2", "app.prof"))
    page.pointer(*page.point("timeline", "marks", 1))
    page.wait(lambda: "pool arrays, in use: 2,097,152 bytes" in str(
        page.chart("timeline", "chart.tooltip.body")))
    page.pointer(*page.point("timeline", "marks", 1), "click")
    facts = page.facts()
    assert page.text("#panel h2") in live
    for term, name in [("host", "host"), ("device", "device"),
                       ("pool arrays, reserved", "reserved")]:
        assert f" {name} {facts[term]}\n" in live, (facts, live)
    same(facts["pool arrays, in use"], "2,097,152 bytes (2.00 MiB) in 2 buffers, 25.0%")
    stacks = live.split("By call stack\n")[1].splitlines()[:8]
    same(column(page.rows("panel"), "live")[:8], [" ".join(row.split()[:2]) for row in stacks])
    for number, mark in enumerate(page.series("marks"), 1):
        same([point["y"] for point in page.series("pool") if point["x"] <= mark["x"]][-1],
             number * MIB)
    page.click("#panel button", "Next mark")
    assert page.facts()["pool arrays, in use"].startswith("3,145,728 bytes")


def timeline(page: Page) -> None:
    page.open(page_of("app.prof"))
    page.pointer(*page.point("timeline", "marks", 0))
    page.script("document.querySelector('[name=\"timeline.split\"]').focus()")
    page.press(Keys.DOWN, Keys.DOWN)  # To the device's stacks, with the pointer on the chart.
    page.pointer(*page.point("timeline", "marks", 1))
    top = page.chart("timeline", "chart.data.datasets.findLast(each => 'fill' in each).data")
    same(max(point["y"] for point in top), 13123588)
    same(top[-1]["y"], 8 * MIB)  # The arena is held to the end.
    same([point["y"] for point in top][:2], [0, 0])  # Nothing rises before the first buffer.
    assert top[-1]["x"] >= page.series("all device memory")[-1]["x"]

    x, y = page.point("timeline", "marks", 1)
    page.pointer(x - 20, y + 80, "pointer_down")
    page.pointer(x + 20, y + 80)
    same(round(page.box("#timeline .selection")["width"]), 40)
    dragged = page.chart("timeline", "40 * chart.scales.x.max / chart.chartArea.width")
    page.pointer(x + 20, y + 80, "pointer_up")
    low, high = page.chart("timeline", "[chart.scales.x.min, chart.scales.x.max]")
    assert low < page.series("marks")[1]["x"] < high and abs(high - low - dragged) < dragged / 20
    for _ in range(6):
        page.click("#timeline [aria-label='Zoom in']")
    ticks = page.chart("timeline", "chart.scales.x.ticks.map(tick => tick.label)")
    assert len(set(ticks)) == len(ticks) > 1, ticks
    same(page.texts(".axis span"), ticks)


def findings(page: Page) -> None:
    page.open(page_of("app.prof"))
    advice = tool("advise", "app.prof")
    assert page.text("#findings .hint") in advice
    page.click("#findings > .more button")
    same(page.texts("#findings .kind"), re.findall(r" \[([a-z-]+)\]$", advice, re.MULTILINE))
    same(len(page.texts(".finding .brief li")), 1)
    assert "1.12 KiB" in page.text(".finding .brief") and "8 B" in page.text("#findings h3 + ul")
    page.click(".finding .place button", f"gather {place('gather')}")
    assert "out[i] = in[i * stride];" in page.text("#source tr.here")
    assert page.box("header")["bottom"] < page.box("#source tr.here")["top"] < browsers.HEIGHT


def lines(page: Page) -> None:
    page.open(page_of("app.prof"))
    figures = ["reads", "read", "writes", "written"]
    page.click("#source td", "@gather")
    listing = tool("lines", "--kernel", "gather", "app.prof")
    uses = page.rows("panel.uses")
    for name, expected in [("in", ["12,288", "48.0 KiB", "0", "0 B"]),  # 3 x 4,096 floats
                           ("out", ["0", "0 B", "12,288", "48.0 KiB"])]:
        same(column([use for use in uses if place(name) in use["allocation"]], *figures), expected)
        assert re.search(rf"12,288 +48.0 KiB += device main {place(name)}", listing), listing

    # From a line to an allocation, and from that to another of its lines.
    page.click("#panel tbody button", place("out"))
    for row in page.rows("panel.lines"):
        same(column([row], *figures),
             printed(tool("lines", "--match", place("out"), "app.prof"), row["line"])[:4])
    page.click("#panel tbody button", "total")
    same(page.texts("#source tr.here td")[:2], ["64.0 KiB", "32.0 KiB"])
    page.click("#source td", "@weigh")
    same(page.facts()["traffic"], "500 reads of 3.91 KiB, 0 writes of 0 B")


def fields(page: Page) -> None:
    page.open(page_of("app.prof"))
    listing = run("fields", "--type", "particle", "app.prof")
    same(column(page.rows("fields"), "field"),
         ["kind", "(hole)", "mass", "speed", "history", "(padding)"])
    for name, expected in [("mass", ["8", "8", "500", "100"]), ("speed", ["16", "4", "0", "100"]),
                           ("history", ["20", "80", "0", "0"])]:
        page.click(".layout div div", name)
        facts = page.facts()
        same([facts["offset"], facts["size"].split()[0], facts["reads"], facts["writes"]],
             printed(listing, name)[1:5], expected)
    same(page.texts(".layout .written"), ["mass", "speed"])
    page.click("#panel dd button", place("particles"))
    same(page.facts()["accesses"], "700")


def buffers(page: Page) -> None:
    page.open(page_of("app.prof"))
    same(page.texts(".lane.stream"),
         ["device 0, stream 0: 3 launches", "device 0, stream 1: 2 launches"])
    lanes = dict(zip(page.texts(".lane .link"), page.script("""
        return [...document.querySelectorAll('.lane:has(.link)')].map(lane => Object.fromEntries(
          [...lane.querySelectorAll('path')].map(path => [path.classList[0],
            [...path.getAttribute('d').matchAll(/M(\\S+) .*?H(.*?)V/g)]
              .map(span => [+span[1], +span[2]])])))""")))
    spare, source, out = (next(bands for label, bands in lanes.items() if place(name) in label)
                          for name in ["spare", "in", "out"])
    same(spare["unused"], spare["held"])
    same((len(out["written"]), len(out["read"]), "unused" in out), (3, 2, False))
    same(source["read"], out["written"])
    [[start, end]] = source["unused"]  # From the first `total` to its free.
    assert source["read"][-1][1] < start <= out["read"][0][0] and end == source["held"][0][1]

    page.reveal(".lane.stream")
    track = page.box(".lane.stream + .lane.stream .track")
    page.pointer(track["left"] + track["width"] * sum(out["read"][1]) / 2000, track["top"] + 10,
                 "click")
    same(page.text("#panel h2"), "#4 total")
    same([page.facts()[term] for term in ["queue", "read", "written"]],
         ["device 0, stream 1", "32,768 bytes (32.0 KiB)", "16,384 bytes (16.0 KiB)"])
    for row in page.rows("kernels"):
        same(column([row], "launches", "read", "written"),
             printed(tool("dispatches", "app.prof"), row["kernel"])[:3])


def bubbles(page: Page) -> None:
    # The scratch blocks are never accessed, and most live for no time, so they lie on one spot.
    page.open(page_of("--no-sources", "--match", "scratch", "app.prof"))
    assert "--match" in page.text(".warning")
    lifetimes = page.chart("density", "chart.data.datasets[0].data.map(point => point.x)")
    page.pointer(*page.point("density", "host", lifetimes.index(0.1)), "click")
    assert len(page.rows("panel")) >= lifetimes.count(0.1) > 1
    page.click("#panel tbody button")
    same(page.text("#panel h3"), "Call stack")
    ticks = page.chart("density", "chart.scales.y.ticks.map(tick => tick.label)")
    assert ticks[0] == "≤ 0.0001" and len(set(ticks)) == len(ticks), ticks


def search(page: Page) -> None:
    page.open(page_of("app.prof"), "#show=peak:host")
    page.click("#search")  # This fails if the panel covers it.
    page.press("spare (float")  # A variable, which is in no frame.
    page.wait(lambda: page.text("#matches") == "1 stack matches")
    same(page.text("#flame mark"), "Matches: 4.00 MiB, 32.0%")
    same(page.script("return [...document.querySelectorAll('.flame button')]"
                     ".map(box => parseFloat(box.style.getPropertyValue('--found')))"
                     ".filter(share => share)"), [32, 100, 100, 100])
    same(page.texts("#sites mark"), ["spare (float"])
    page.press("zz")
    page.wait(lambda: page.text("#matches") == "No stack matches")
    for view in ["findings", "buffers", "flame", "sites", "kernels", "source", "layouts", "heat"]:
        assert "No matches" in page.text(f"#{view}"), view
    page.open(page_of("app.prof"), "#q=calloc")  # A frame that labels leave out.
    same(page.texts("#sites mark"), ["calloc", "calloc"])


def keyboard(page: Page) -> None:
    def tab_to(text: str) -> None:
        for _ in range(30):
            page.press(Keys.TAB)
            if text in page.focused():
                return
        raise AssertionError(f"Tab does not reach {text}")

    def opens(title: str) -> None:
        opener = page.focused()
        page.press(Keys.ENTER)
        assert page.focused() == "panel" and title in page.text("#panel h2")
        page.press(Keys.ESCAPE)
        same((page.focused(), page.text("#panel")), (opener, ""))

    page.open(page_of("app.prof"))
    tab_to("Flame graph")
    page.press(Keys.ENTER)
    tab_to("the device peak")
    page.press(Keys.DOWN, Keys.RIGHT, Keys.DOWN)
    opens(place("spare"))
    tab_to("allocations")
    page.press(Keys.ENTER)
    tab_to("(4 stacks)")
    opens(place("scratch"))
    page.open(page_of("app.prof"), "#at=findings")
    tab_to("set_up")
    opens("set_up")
    page.press("/")
    same(page.focused(), "search")


def history(page: Page) -> None:
    def view() -> Any:
        return page.text("main"), page.text("#panel"), page.script(
            "return [...document.querySelectorAll('input, select')]"
            ".map(control => [control.value, control.checked])")

    page.open(page_of("app.prof"))
    views = [view()]
    for selector, text in [("[name='flame.measure'] option", "allocations"),
                           ("[name='flame.inverted']", ""), (".flame button", "malloc"),
                           ("[name='kernels.by'] option", "by launch")]:
        page.click(selector, text)
        assert view() not in views
        views.append(view())
    url = page.browser.current_url
    page.browser.refresh()
    same(view(), views[-1])
    page.browser.get("about:blank")
    for expected in reversed(views):
        page.browser.back()
        page.wait(lambda: view() == expected)
    page.open(page_of("app.prof"), url[url.index("#"):])
    same(view(), views[-1])


def mistyped_links(page: Page) -> None:
    page.open(page_of("app.prof"))
    expected = page.text("main")
    for show in ["stack:999", "stack:length", "frame:9.9.9", "line:x", "field:1.1", "mark:0",
                 "peak:constructor", "toString", "site:", "launch:-1", "stacks:0.x"]:
        page.script("location.hash = arguments[0]",
                    f"show={show}&zoom=9~1&flame.zoom=999&flame.space=all&sites.sort=x&"
                    "sites.rows=-1&source.file=x&layouts.site=x&timeline.split=x&at=x")
        page.wait(lambda: page.script("return history.state !== null"))
        same((page.text("main"), page.text("#panel")), (expected, ""))


def text_stays_text(page: Page) -> None:
    page.open(page_of("app.prof"), "#show=mark:1")
    for selector in ["h1", ".flame", "#sites", "#source", "#findings pre", "#panel h2"]:
        assert any(MARKUP in text for text in page.texts(selector)), selector
    same(page.texts("b"), page.script("return performance.getEntriesByType('resource')"), [])


def diff(page: Page) -> None:
    page.open(page_of("app.prof", "longer.prof", command="diff"))
    output = tool("diff", "app.prof", "longer.prof")
    for name, figures in zip(page.texts(".card > .dim:first-child"), page.texts(".card small")):
        assert re.search(f"{name} +{figures.replace(' → ', ' +')}", output), (name, figures)
    row = page.rows("stacks")[0]
    same(column([row], "A", "B"), printed(output, row["call stack"])[:2], ["3.00 MiB", "5.00 MiB"])
    same(column(page.rows("lines"), "A", "B", "change"),
         ["96.0 KiB", "160 KiB", "+64.0 KiB (+66.7%)"])
    page.choose("stacks.measure", "accesses")
    page.click("#stacks tbody button", place("in"))
    accesses = next(row for row in page.rows("panel") if row["figure"] == "accesses")
    same(column([accesses], "A", "B"), ["12,288", "20,480"])


def processes(page: Page) -> None:
    page.open(page_of("--no-sources", "app.prof", "longer.prof"), "#show=mark:2")
    assert "2 processes" in page.text("#summary") and not page.texts("#buffers")
    assert "pool peaks, added10.0 MiB" in page.text(".cards")
    same(sorted(column(page.rows("processes"), "pool peak")), ["4.00 MiB", "6.00 MiB"])
    assert page.text("#panel h2").endswith("summed over the processes")
    assert page.facts()["device"] in tool("live", "--mark", "2", "app.prof", "longer.prof")


def incomplete(page: Page) -> None:
    page.open(page_of("--no-sources", "killed.prof"))
    assert page.text(".warning").startswith("Incomplete")
    assert "lostnot measured" in page.text(".cards")
    same(set(column(page.rows("sites"), "lost")), {"not measured"})
    same(page.texts(".track .unused"), [])


def unmeasured(page: Page) -> None:
    page.open(page_of("--no-sources", "plain.prof"))
    assert "5 not measured" in page.text(".cards")
    same(set(column(page.rows("kernels"), "read", "written")), {"not measured"})
    same(page.texts(".track .unused"), [])
    assert "uses not measured" in page.text("#buffers")
    page.click("#sites tbody button", place("in"))
    same(page.facts()["accesses"], "not measured")
    page.choose("kernels.by", "by launch")
    page.click("#kernels tbody button", "#0")
    same(page.facts()["accesses"], "not measured: not instrumented")


def click_everything(page: Page, path: str) -> None:
    page.open(path)
    same([], page.script("""
        const wrong = [];
        for (const key of [...document.querySelectorAll("main button")].map(button => button.key)) {
          [...document.querySelectorAll("main button")].find(button => button.key === key)?.click();
          const panel = document.getElementById("panel");
          if (key.includes('"show":"') && panel.hidden)
            wrong.push(`${key} opens nothing`);
          const text = document.querySelector("main").textContent + panel.textContent;
          wrong.push(...text.match(/.{0,40}(undefined|NaN|Infinity|\\[object)/) ?? []);
        }
        return wrong"""))


def first_format(page: Page) -> None:
    click_everything(page, page_of("--no-symbolize", "version-1-merged.prof"))
    assert page.rows("kernels") and "version 1, which has no lines" in page.text("#source")


def emulate(page: Page, width: int, scheme: str) -> None:
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": browsers.HEIGHT, "deviceScaleFactor": 1, "mobile": False})
    page.browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia",
        {"features": [{"name": "prefers-color-scheme", "value": scheme}]})


def screens(page: Page) -> None:
    for path in [page_of("app.prof", "longer.prof", command="diff"), page_of("app.prof")]:
        page.open(path, "#show=stack:1")
        for width in [1100, 960, 400]:
            emulate(page, width, "light")
            page.wait(lambda: page.script(
                "const {scrollWidth, clientWidth} = document.documentElement;"
                "return innerWidth === arguments[0] && scrollWidth <= clientWidth", width))
    page.click("nav a", "Call sites")
    assert 0 <= page.box("#sites")["top"] - page.box("header")["bottom"] < 20
    light = page.chart("timeline", "chart.scales.x.options.ticks.color")
    emulate(page, browsers.WIDTH, "dark")
    page.wait(lambda: page.chart("timeline", "chart.scales.x.options.ticks.color") != light)
    same(page.chart("density", "chart.scales.y.options.grid.color"), "#2e3643")


def accessibility(page: Page) -> None:
    axe = Path(os.environ["AXE_CORE"]).read_text()
    one, both = page_of("app.prof"), page_of("--no-sources", "app.prof", "longer.prof")
    changes = page_of("app.prof", "longer.prof", command="diff")
    for path, fragment, width, scheme in [
            (one, f"#show=frame:&source.line={line('gather')}&q=main", 1400, "light"),
            (one, f"#show=mark:2&source.line={line('gather')}", 1400, "dark"),
            (both, "", 400, "light"), (changes, "#show=stack:1", 1400, "light"),
            (changes, "", 400, "dark")]:
        emulate(page, width, scheme)
        page.open(path, fragment)
        page.script(axe)
        same([], page.script("""
            return axe.run({resultTypes: ["violations"]}).then(({violations}) => violations
              .filter(({impact}) => impact === "serious" || impact === "critical")
              .map(({id, nodes}) => [id, nodes.map(node => node.html + node.failureSummary)]))"""))


def main() -> None:
    with getattr(browsers, sys.argv[1])() as browser:
        for check in sys.argv[2:]:
            globals()[check](Page(browser))
            same([], browser.console_errors())
        # The console is really being read.
        browser.execute_script("const script = document.createElement('script');"
                               "script.text = 'null.field'; document.body.append(script)")
        Page(browser).wait(browser.console_errors)


if __name__ == "__main__":
    main()
