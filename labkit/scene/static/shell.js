// What concerns a whole view and not only its board: keys, full screen, and what ipywidgets leaves unnamed.

/** @import { Board } from "./board.js" */
import { STEP_KEYS } from "./board.js";
import { put } from "./dom.js";
import { announceEnd, goesOn, landsOn, stopPresenting, takesClickerKey } from "./presenting.js";

/**
 * Returns a function that undoes it all.
 * @param {HTMLElement} view
 * @param {Board} board
 */
export function inhabit(view, board) {
  const listening = new AbortController();
  const { signal } = listening;
  const refocus = () => board.element.focus({ preventScroll: true });
  const isPresenting = () => document.fullscreenElement === view;
  let isInUse = false;

  /** @param {KeyboardEvent} event */
  const step = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation(); // the next view may be on screen before its own listener runs
    if (event.target instanceof HTMLInputElement) refocus(); // leaving a box sends what has been typed in it
    const by = STEP_KEYS[event.key];
    if (isPresenting() && goesOn(view, board, by)) return;
    board.end(0);
    const visitsBookmarks = isPresenting() && view.querySelector(".labkit-jump:not(.labkit-hidden)");
    board.send(visitsBookmarks ? "/lecture" : "clicker", by);
  };
  board.onEnd = () => announceEnd(view, board);
  // Saving and running cells still belong to Jupyter.
  /** @param {KeyboardEvent} event */
  const isJupyters = (event) =>
    event.ctrlKey || event.metaKey || event.altKey || (event.key === "Enter" && event.shiftKey);

  // This comes before any control sees the key, and in Present it does not matter where the focus is.
  window.addEventListener(
    "keydown",
    (event) => {
      const isInside = event.target instanceof Node && view.contains(event.target);
      if (isJupyters(event) || !(document.fullscreenElement ? isPresenting() : isInside)) return;
      if (isPresenting() && takesClickerKey(view, event)) {
        event.preventDefault();
        event.stopPropagation();
      } else if (event.key in STEP_KEYS && (event.key.startsWith("Page") || !isInside)) step(event);
      else if (event.key === "Escape" && isPresenting()) stopPresenting();
      else if (!isInside) {
        event.stopPropagation();
        refocus();
      }
    },
    { signal, capture: true },
  );

  view.addEventListener(
    "keydown",
    (event) => {
      if (isJupyters(event)) return;
      event.stopPropagation(); // in Jupyter, a letter would insert or delete a cell
      const ownsArrows =
        event.target instanceof Element && event.target.matches("input, [role=slider], [contenteditable]");
      if (event.key === "Escape" && !isPresenting())
        view.parentElement?.closest(/** @type {"div"} */ ("[tabindex]"))?.focus();
      else if (event.key in STEP_KEYS && !ownsArrows && !event.defaultPrevented) step(event);
    },
    { signal },
  );

  const unblank = () => view.classList.remove("labkit-blank");
  view.addEventListener("pointerdown", unblank, { signal });
  document.addEventListener("fullscreenchange", () => (isPresenting() || landsOn(view)) && refocus(), { signal });
  document.addEventListener("fullscreenchange", unblank, { signal });

  for (const type of ["pointerdown", "focusin"]) {
    const note = (/** @type {Event} */ { target }) => {
      isInUse = target instanceof Node && view.contains(target);
    };
    document.addEventListener(type, note, { signal, capture: true });
  }

  view.addEventListener(
    "click",
    ({ target }) => {
      if (!(target instanceof Element)) return;
      if (!view.contains(document.activeElement)) refocus(); // Safari does not focus a button that is clicked
      const code = view.querySelector(".lk-code");
      if (target.closest(".labkit-present")) {
        if (document.fullscreenElement) stopPresenting();
        else view.requestFullscreen();
      } else if (target.closest(".labkit-copy") && code) {
        getSelection()?.selectAllChildren(code);
        navigator.clipboard?.writeText(code.textContent ?? "");
      }
    },
    { signal },
  );

  const describe = () => {
    for (const button of view.querySelectorAll(".labkit-pages button, .labkit-switch")) {
      put(button, { "aria-pressed": button.classList.contains("mod-active") });
    }
    for (const control of view.querySelectorAll(".labkit-bar :is(.noUi-handle, .widget-readout)")) {
      put(control, { "aria-label": control.closest(".widget-slider")?.querySelector(".widget-label")?.textContent });
      const shown = control.closest(".widget-slider")?.querySelector(".widget-readout")?.textContent;
      if (control.matches(".noUi-handle") && shown) control.setAttribute("aria-valuetext", shown); // not its position
      if (control.matches("[contenteditable=true]")) put(control, { role: "textbox" });
    }
  };
  const watcher = new MutationObserver(() => {
    // A control that is switched off, hidden or drawn afresh loses the focus, and the next key would go to Jupyter.
    const focused = document.activeElement;
    const isLost = focused === document.body || focused?.matches(":disabled, .labkit-hidden, .labkit-hidden *");
    if (isInUse && isLost) refocus();
    describe();
  });
  for (const bars of view.querySelectorAll(".labkit-bars")) {
    watcher.observe(bars, { subtree: true, childList: true, attributeFilter: ["class", "disabled"] });
  }
  describe();

  return () => {
    listening.abort();
    watcher.disconnect();
  };
}
