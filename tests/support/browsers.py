"""Headless browsers, driven through Selenium. Nothing is downloaded for them."""

import os
import shutil

import pytest

from support import GENEROUS_SECONDS

_PROGRAMS = {
    "Chromium": (("chromium", "chromium-browser"), "chromedriver"),
    "Firefox": (("firefox-esr", "firefox"), "geckodriver"),
}
BROWSERS = list(_PROGRAMS)


def start(name):
    webdriver = pytest.importorskip("selenium.webdriver")
    programs, driver = _PROGRAMS[name]
    program = next(filter(None, map(shutil.which, programs)), None)
    if not (program and shutil.which(driver)):
        pytest.skip(f"{name} or its {driver} is not installed")
    if name == "Firefox":
        kind, options, service = (
            webdriver.Firefox,
            webdriver.FirefoxOptions(),
            webdriver.FirefoxService,
        )
        options.add_argument("-headless")
    else:
        kind, options, service = (
            webdriver.Chrome,
            webdriver.ChromeOptions(),
            webdriver.ChromeService,
        )
        for flag in ("headless", "disable-gpu", "disable-background-networking"):
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
    options.binary_location = program
    browser = kind(options=options, service=service(shutil.which(driver)))
    browser.set_window_size(1280, 1000)
    return browser


class Page:
    """An open page of --html. Places on its timeline are given by rank, row and time."""

    def __init__(self, browser, path):
        from selenium.webdriver.support.wait import WebDriverWait

        self.browser = browser
        browser.get(path.as_uri())
        WebDriverWait(browser, GENEROUS_SECONDS, 0.02).until(lambda _: self.text("#range"))
        browser.execute_script("window.raised = []; onerror = (text) => window.raised.push(text)")

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        """Of the elements that are shown."""
        script = """[...document.querySelectorAll(arguments[0])]
            .filter((each) => each.checkVisibility()).map((each) => each.innerText)"""
        return self.value(script, selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def rows(self, section):
        return [row.split("\t") for row in self.texts(f"{section} tr")[1:]]

    def value(self, expression, *arguments):
        return self.browser.execute_script(f"return {expression}", *arguments)

    def press_button(self, selector, words):
        next(each for each in self.all(f"{selector} button") if words in each.text).click()

    def press(self, *keys):
        """Each is a character, or the name of a key."""
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self.browser, 0).send_keys(
            *(getattr(Keys, key, key) for key in keys)
        ).perform()

    def _place(self, rank, row, time):
        """On the canvas. The row None is the rank's heading."""
        script = """(([rank, name, time]) => {
            const isIt = (each) => each.rank === rank && (each.name ?? null) === name;
            return [timeline.x(time), timeline.y(timeline.lines.find(isIt)) + 9];
        })(arguments)"""
        return self.value(script, rank, row, time)

    def point_at(self, rank, row, time):
        """Gives the actions that move the pointer there, for a click to follow."""
        from selenium.webdriver import ActionChains

        x, y = self._place(rank, row, time)
        box = self.value("timeline.canvas.getBoundingClientRect().toJSON()")
        actions = ActionChains(self.browser, 0)
        actions.w3c_actions.pointer_action.move_to_location(int(box["x"] + x), int(box["y"] + y))
        return actions

    def colour_at(self, rank, row, time, above=6):
        """As "#2f6fd0". By default it is taken above a span's text."""
        x, y = self._place(rank, row, time)
        script = "[...timeline.canvas.getContext('2d').getImageData(...arguments, 1, 1).data]"
        return "#" + bytes(self.value(script, int(x), int(y - above))[:3]).hex()

    def rows_in_view(self):
        script = """timeline.lines.filter((each) => timeline.y(each) >= 22)
            .filter((each) => timeline.y(each) + 18 <= timeline.height)
            .map((each) => [each.rank, each.name ?? null])"""
        return [tuple(each) for each in self.value(script)]

    def drawn_words(self):
        return self.value("""(() => {
            const words = [], pen = timeline.canvas.getContext("2d");
            pen.fillText = (text) => words.push(text);
            timeline.draw();
            delete pen.fillText;
            return words;
        })()""")
