// Present: one view fills the screen, and a clicker's keys lead on from it to the next.

/** @import { Board } from "./board.js" */

const BLANKING_KEYS = ["b", "B", "."];
const SHOWN_LAST = "labkit-shown-last";

/** Going on to another view leaves this one beneath it, so that the screen does not flicker. */
export async function stopPresenting() {
  while (document.fullscreenElement) await document.exitFullscreen();
}

/**
 * The view after this one in its notebook or page, or the one before.
 * @param {HTMLElement} view
 * @param {number} by
 */
function neighbourOf(view, by) {
  const whole = view.closest(".jp-Notebook") ?? document;
  const views = [...whole.querySelectorAll(".labkit:has(> .labkit-host:not([inert]))")];
  return views[views.indexOf(view) + by];
}

/**
 * Once a press has found nothing more in this view, another goes on to the next. Returns whether it did.
 * @param {HTMLElement} view
 * @param {Board} board
 * @param {number} by
 */
export function goesOn(view, board, by) {
  const next = board.ended === by && neighbourOf(view, by);
  if (!next) return false;
  board.end(0);
  board.say("", "muted");
  view.classList.remove(SHOWN_LAST);
  next.classList.add(SHOWN_LAST);
  next.requestFullscreen();
  return true;
}

/**
 * After Present, the page shows the view that the clicker had reached. Returns whether that is this one.
 * @param {HTMLElement} view
 */
export function landsOn(view) {
  if (document.fullscreenElement || !view.classList.contains(SHOWN_LAST)) return false;
  view.classList.remove(SHOWN_LAST);
  requestAnimationFrame(() => view.scrollIntoView({ block: "center" }));
  return true;
}

/**
 * @param {HTMLElement} view
 * @param {Board} board
 */
export function announceEnd(view, board) {
  if (document.fullscreenElement !== view) return;
  const [end, other] = board.ended > 0 ? ["end", "next"] : ["start", "previous"];
  const onward = neighbourOf(view, board.ended) ? ` Press again for the ${other} one.` : "";
  board.say(`That is the ${end} of this view.${onward}`, "ink");
}

/**
 * A clicker's other buttons send B or a full stop to blank the screen, and F5, which would reload the page.
 * Returns whether the key has been dealt with.
 * @param {HTMLElement} view
 * @param {KeyboardEvent} event
 */
export function takesClickerKey(view, { key, target }) {
  const wasBlank = view.classList.contains("labkit-blank");
  const blanks = !wasBlank && BLANKING_KEYS.includes(key) && !(target instanceof HTMLInputElement);
  view.classList.toggle("labkit-blank", blanks);
  return blanks || (wasBlank && key !== "Escape") || key === "F5";
}
