import os
import shutil

import pytest

QUIET_BROWSER = (
    "--headless --window-size=1400,1100 --disable-gpu --disable-quic --no-first-run "
    "--disable-background-networking --disable-component-update --disable-sync"
)


@pytest.fixture(scope="session")
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for argument in QUIET_BROWSER.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    """A real browser. A script's error fails the test, and so does a try at the network."""
    yield chromium
    assert [entry for entry in chromium.get_log("browser") if entry["level"] == "SEVERE"] == []


@pytest.fixture
def wait_for(browser):
    """Waits until a JavaScript expression is true."""
    from selenium.webdriver.support.ui import WebDriverWait

    def wait_for(expression):
        WebDriverWait(browser, 60, 0.05).until(
            lambda _: browser.execute_script(f"return {expression}")
        )

    return wait_for
