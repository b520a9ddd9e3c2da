"""Debian's Chromium, without a window."""

import os

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from support import Case, eventually

FLAGS = "headless disable-quic no-first-run disable-background-networking disable-component-update disable-sync disable-dev-shm-usage no-proxy-server"


def open_browser(case, *flags):
    options = webdriver.ChromeOptions()
    options.binary_location = "/usr/bin/chromium"
    for flag in [*FLAGS.split(), *flags, f"user-data-dir={case.folder}/browser", *["no-sandbox"][:os.getuid() == 0]]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    browser = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
    case.addCleanup(browser.quit)
    return browser


class PageCase(Case):
    """A test of one page."""

    def browse(self, url, width=1280, height=900):
        self.browser = open_browser(self, "disable-gpu", f"window-size={width},{height + 200}")
        self.resize(width, height)
        self.browser.get(url)

    def resize(self, width, height, mobile=False):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": mobile}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.browser.execute_script("return document.querySelector(arguments[0])?.innerText ?? ''", selector)

    def await_text(self, selector, text):
        eventually(lambda: text in self.text(selector), lambda: f"{text} in {self.text(selector)}")

    def overflow(self):
        """What reaches beyond the window's right side."""
        return self.browser.execute_script("""return [...document.querySelectorAll("body *")]
          .filter((one) => one.getBoundingClientRect().right > innerWidth + 1).map((one) => one.id || one.tagName)""")
