import os
import shutil

import pytest

QUIET_BROWSER = (
    "--headless --window-size=1400,1100 --disable-gpu --disable-quic --no-first-run "
    "--disable-background-networking --disable-component-update --disable-sync"
)
ONLY_THIS_MACHINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PHONE = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}


@pytest.fixture(scope="session")
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for argument in [*QUIET_BROWSER.split(), ONLY_THIS_MACHINE] + ["--no-sandbox"] * (
        os.geteuid() == 0
    ):
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    """A real browser. A script's error fails the test, and so does a try at the network."""
    yield chromium
    chromium.get("about:blank")
    assert [entry for entry in chromium.get_log("browser") if entry["level"] == "SEVERE"] == []


@pytest.fixture
def phone(browser):
    """The same browser, with a small touch screen."""
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    yield browser
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})


@pytest.fixture
def overflowing(browser):
    """Lists whatever is wider than its room, and so would need a sideways scroll."""
    script = """
        return [...document.querySelectorAll('html, .table')]
            .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.textContent)"""
    return lambda: [text[:80] for text in browser.execute_script(script)]


@pytest.fixture
def wait_for(browser):
    """Waits until a JavaScript expression is true."""
    from selenium.webdriver.support.ui import WebDriverWait

    def wait_for(expression):
        WebDriverWait(browser, 60, 0.05).until(
            lambda _: browser.execute_script(f"return {expression}")
        )

    return wait_for
