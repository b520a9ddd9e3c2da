"""Debian's Chromium, without a window."""

import os

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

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
