import pytest
from lab import chromium, find_chromium, jupyterlab
from playwright.sync_api import expect

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser(needs):
    needs(find_chromium(), "Chromium, which the browser tests need,")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lab"), browser) as running:
        yield running
