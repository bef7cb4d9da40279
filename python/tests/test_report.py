"""The report, in a real browser."""

import os
import shutil
import xml.etree.ElementTree as ET

import pandas as pd
import pytest
from conftest import COUNCIL
from playwright.sync_api import expect, sync_playwright

import strictest as st

HOSTILE = '</script><b>&"'
BROWSERS = [os.environ.get("STRICTEST_BROWSER", "chromium"), "chromium-browser", "google-chrome"]


@pytest.fixture(scope="module")
def analysis():
    votes = pd.read_csv(COUNCIL).rename(columns={"North 2": HOSTILE})
    return st.analyze(votes.replace("nay", "<img src=x>"), runs=200, bootstrap=3)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None and "STRICTEST_BROWSER" not in os.environ:
        pytest.skip("there is no Chromium; STRICTEST_BROWSER may name one")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(params=[1280, 360], ids=["desktop", "phone"])
def page(request, browser, analysis, tmp_path):
    path = tmp_path / "report.html"
    analysis.save(path)
    page = browser.new_page(viewport={"width": request.param, "height": 800})
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    yield page
    assert (complaints, requests) == ([], [path.as_uri()])
    page.close()


def test_names_stay_text_and_nothing_overflows(page):
    assert page.locator("b, img").count() == 0 and page.locator("script").count() == 1
    assert HOSTILE in page.locator("#network .picture:visible").text_content()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("figure").count() == page.locator(".picture:visible").count() == 7


def test_the_controls_work_by_keyboard(page):
    chosen = page.locator(".details h3")
    page.keyboard.press("Tab")
    page.keyboard.type("</SCR")
    page.keyboard.press("Enter")
    expect(chosen).to_have_text(HOSTILE)
    assert page.locator("b, img").count() == 0
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    neighbour = page.locator(":focus").text_content()
    page.keyboard.press("Enter")
    expect(chosen).to_have_text(neighbour)
    assert neighbour != HOSTILE
    page.keyboard.press("Escape")
    expect(chosen).to_have_count(0)
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_click_on_a_node_shows_its_player(page):
    page.get_by_role("searchbox").fill("South 3")
    page.keyboard.press("Enter")
    ring = page.locator(".picture:visible .overlay circle")
    ring.scroll_into_view_if_needed()
    box = ring.bounding_box()
    page.get_by_role("searchbox").dispatch_event("keydown", {"key": "Escape"})
    expect(ring).to_have_count(0)
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".details h3")).to_have_text("South 3")


def test_each_figure_is_valid_svg_and_png(analysis):
    for name in analysis.figure_names:
        figure = analysis.figure(name)
        assert ET.fromstring(figure.svg).tag.endswith("svg")
        assert figure.png.startswith(b"\x89PNG")
    assert HOSTILE in "".join(ET.fromstring(analysis.figure("network").svg).itertext())
