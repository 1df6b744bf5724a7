"""Timing inside the page: from the pointer going down to the first painted frame that has the new numbers."""

import tempfile
from contextlib import contextmanager

from lab import chromium, jupyterlab

WATCH = """([root, ready]) => {
  const isReady = new Function("root", "changed", `return ${ready}`);
  window.painted = new Promise((resolve) => {
    let started;
    const start = (event) => (started ??= event.timeStamp);
    for (const type of ["pointerdown", "keydown"]) window.addEventListener(type, start, { capture: true, once: true });
    const watcher = new MutationObserver(async (changes) => {
      const changed = (selector) =>
        changes.some(({ target }) => (target.closest ? target : target.parentElement)?.closest(selector));
      if (!started || !isReady(root, changed)) return;
      watcher.disconnect();
      const pictures = [...root.querySelectorAll("img")].filter((each) => each.offsetParent);
      await Promise.all(pictures.map((each) => each.decode()));
      // A message posted in a frame's callback is handled just after that frame is painted.
      requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => resolve(performance.now() - started);
        channel.port2.postMessage(0);
      });
    });
    watcher.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ["class", "style"] });
    setTimeout(() => resolve(null), 30000);
  });
}"""
NEW_NUMBERS = "changed('.lk-status, .lk-title, .lk-text, .lk-scroller, .lk-row:not(:hover)')"
NEW_PICTURE = "changed('.widget-output') && root.querySelector('img') && root.querySelector('table')"


@contextmanager
def running_lab():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, jupyterlab(folder, browser) as lab:
        yield lab


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def button(view, text):
    return centre(view.get_by_role("button", name=text, exact=True).filter(visible=True).first)


def crowd(view):
    """Where each point of the data's chart is. A crowd's points share their paths, and have no elements to look for."""
    return view.locator("[data-panel='data'] .lk-crowd").evaluate_all(
        r"""paths => paths.flatMap(path => [...path.getAttribute("d").matchAll(/M(\d+) (\d+)/g)].map(([, a, b]) => {
          const {x, y} = new DOMPoint(a, b).matrixTransform(path.getScreenCTM()); return [x, y] }))"""
    )


def to_paint(page, root, act, ready=NEW_NUMBERS):
    page.evaluate(WATCH, [root.element_handle(), ready])
    act()
    spent = page.evaluate("painted")
    assert spent is not None, "nothing was painted"
    return float(spent)


def click_to_paint(page, root, place, ready=NEW_NUMBERS, rest=350):
    """The pointer arrives first, as a hand does, and the last click's glide is over."""
    page.mouse.move(*place)
    page.wait_for_timeout(rest)
    return to_paint(page, root, lambda: page.mouse.click(*place), ready)
