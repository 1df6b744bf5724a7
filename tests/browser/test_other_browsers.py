"""Firefox and WebKit, through Selenium, since Playwright cannot drive Debian's builds of them."""

import os
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from helpers import LESSONS
from lab import IDLE, KERNEL, SETUP, jupyterlab
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

from labkit.cli import main

os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")  # Selenium fetches nothing, and reports nothing


@contextmanager
def firefox(needs):
    needs(shutil.which("firefox-esr") and shutil.which("geckodriver"), "Firefox, with geckodriver,")
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit(needs):
    needs(shutil.which("WebKitWebDriver") and shutil.which("Xvfb"), "WebKit's driver, with Xvfb,")
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=environment)
            with webdriver.WebKitGTK(options, service) as driver:
                yield driver
        finally:
            screen.terminate()


class Student:
    def __init__(self, driver):
        self.driver, self.view = driver, None

    def until(self, condition):
        waiting = WebDriverWait(self.driver, 60, 0.1, [StaleElementReferenceException])
        return waiting.until(lambda _: condition())

    def until_true(self, script):
        self.until(lambda: self.driver.execute_script(f"return {script}"))

    def turn_to(self, index, selector=".labkit:has(.lk-panel)"):
        self.view = self.until(lambda: self.driver.find_elements("css selector", selector)[index:])[0]
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", self.view)

    def click(self, selector, by="css selector"):
        target = self.until(lambda: self.view.find_elements(by, selector))[0]
        ActionChains(self.driver, 50).pause(0.4).move_to_element(target).click().perform()

    def press(self, text):
        self.click(f".//button[normalize-space() = '{text}']", "xpath")

    def sees(self, text):
        self.until(lambda: text in self.view.get_attribute("textContent"))


@pytest.fixture(scope="module", params=[firefox, webkit])
def student(request, needs):
    with request.param(needs) as driver:
        driver.set_window_size(1280, 900)
        yield Student(driver)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lab"), None) as running:
        yield running


@pytest.fixture(scope="module")
def first_lesson(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert main(["site", str(LESSONS[0]), "--out", str(folder)]) == 0
    return folder / f"{LESSONS[0].stem}.html"


def test_the_main_views_and_present(student, server):
    cells = [
        SETUP,
        "lk.InfluenceExplorer('Metabol ~ Gastric * Sex', people)",
        "lk.ModelBuilder('y ~ .', cement)",
        "lk.SelectionStepper('y ~ .', cement, method='forward')",
        "lk.explore('y ~ .', cement)",
    ]
    name = secrets.token_hex(4)
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=KERNEL)
    nbformat.write(book, server.folder / f"{name}.ipynb")
    student.driver.get(f"{server.url}/{server.route.format(name)}/{name}.ipynb?token={server.token}")
    student.until_true(f"{IDLE} && !document.querySelector('#jupyterlab-splash')")
    student.driver.execute_script("jupyterapp.commands.execute('notebook:run-all-cells')")
    student.turn_to(3)
    student.until_true(IDLE)
    student.turn_to(3)
    student.press("Subsets")
    student.sees("2.68")  # Cp of x1 + x2
    student.turn_to(0)
    for case, p_value in ((31, "0.002"), (32, "0.188")):
        student.click(f"[data-panel='data'] [data-case='{case}']")
        student.sees(p_value)
    student.turn_to(1)
    student.press("x4")
    student.sees("3.25")  # the VIF of x1
    student.turn_to(2)
    student.press("Next")
    student.sees("Step 1 of")
    student.press("Present")
    student.until_true("document.fullscreenElement !== null")
    ActionChains(student.driver).pause(1).send_keys(Keys.PAGE_DOWN).perform()
    student.sees("Step 2 of")
    student.driver.execute_script("document.exitFullscreen(); jupyterapp.serviceManager.sessions.shutdownAll()")


def test_the_web_edition_from_a_folder(student, first_lesson):
    student.driver.get(first_lesson.as_uri())
    student.turn_to(0)
    student.click("[data-panel='data'] [data-case='8']")
    student.sees("−0.6775")  # R: coef(lm(y ~ x4, cement[-8, ]))
    student.turn_to(0, ".lk-card:has(.lk-choice)")
    student.click(".lk-choice")
    student.until(lambda: student.view.find_elements("css selector", ".lk-choice[aria-pressed='true']"))
    answered = student.view.get_attribute("textContent")
    student.driver.refresh()
    student.turn_to(0, ".lk-card:has(.lk-choice)")
    student.sees(answered)
