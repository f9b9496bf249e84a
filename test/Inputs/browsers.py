"""Starts Chromium or Firefox for Selenium, with no window and no network."""

import json
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

import selenium.webdriver
from selenium.webdriver.chrome.service import Service

webdriver: Any = selenium.webdriver  # It is only partly annotated.
WIDTH, HEIGHT = 1400, 1000


@contextmanager
def chromium() -> Iterator[Any]:
    options = webdriver.ChromeOptions()
    for flag in ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                 f"--window-size={WIDTH},{HEIGHT}", "--host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as browser:
        browser.console_errors = lambda: browser.get_log("browser")
        yield browser


class Marionette:
    """Hands Selenium's commands to Firefox itself, since Debian has no geckodriver."""

    COMMANDS = {
        "newSession": "NewSession", "get": "Navigate", "refresh": "Refresh", "goBack": "Back",
        "goForward": "Forward", "getCurrentUrl": "GetCurrentURL", "findElement": "FindElement",
        "findElements": "FindElements", "clickElement": "ElementClick",
        "sendKeysToElement": "ElementSendKeys", "w3cExecuteScript": "ExecuteScript",
        "actions": "PerformActions",
    }

    def __init__(self, port: int):
        self.stream = socket.create_connection(("127.0.0.1", port)).makefile("rwb")
        self.receive()

    def receive(self) -> Any:
        length = b""
        while not length.endswith(b":"):
            byte = self.stream.read(1)
            if not byte:
                raise EOFError("Firefox closed the connection")
            length += byte
        return json.loads(self.stream.read(int(length[:-1])))

    def execute(self, command: str, parameters: dict[str, Any]) -> Any:
        is_start = command == "newSession"
        message = json.dumps([0, 1, f"WebDriver:{self.COMMANDS[command]}",
                              {} if is_start else parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{command}: {error['error']}: {error['message']}")
        return result if isinstance(result, dict) and "value" in result else {"value": result}


def marionette_port(profile: Path, process: "subprocess.Popen[bytes]") -> int:
    path = profile / "MarionetteActivePort"
    while not (path.exists() and path.read_text().strip()):
        assert process.poll() is None, "Firefox did not start"
        time.sleep(0.1)
    return int(path.read_text())


@contextmanager
def firefox() -> Iterator[Any]:
    preferences = {"marionette.port": 0, "network.dns.disabled": True,
                   "devtools.console.stdout.content": True, "fission.autostart": False,
                   "dom.ipc.processPrelaunch.enabled": False}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        profile, log = Path(folder), Path(folder, "log")
        (profile / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()))
        command = ["env", f"HOME={folder}", "firefox-esr", "--headless", "--marionette",
                   "--profile", folder, f"--width={WIDTH}", f"--height={HEIGHT}"]
        with log.open("wb") as out, subprocess.Popen(command, stdout=out, stderr=out) as process:
            try:
                browser = webdriver.Remote(Marionette(marionette_port(profile, process)),
                                           options=webdriver.FirefoxOptions())
                browser._is_remote = False  # Keys are keys, and never a file to upload.
                browser.console_errors = lambda: [
                    line for line in log.read_text(errors="replace").splitlines()
                    if line.startswith("JavaScript") and "file://" in line]
                yield browser
            finally:
                process.terminate()
