// Joins a board to its widget in the kernel.

import { Ahead } from "./ahead.js";
import { Board } from "./board.js";
import { make, newId } from "./dom.js";
import { download, hidePicture, storeOutput, watchKernel } from "./notebook.js";
import { inhabit } from "./shell.js";

const GONE =
  "Python has restarted or stopped, so this view no longer answers. Run its cell again, after those above it. " +
  "If you had worked on a table here, the new view will offer to restore that.";

/**
 * @param {string} text
 * @param {DataView} block
 * @returns {Frame}
 */
function readFrame(text, block, token = "") {
  const numbers = new Float32Array(block.buffer.slice(block.byteOffset, block.byteOffset + block.byteLength));
  return { scene: JSON.parse(text), numbers, token };
}

/** @param {{model: Model, el: HTMLElement}} widget */
function render({ model, el }) {
  /** @type {string | undefined} the last event that the kernel has answered */
  let handled;
  /** @type {string | undefined} the token of the frame on screen, if it came ahead of its click */
  let painted;
  const ahead = new Ahead(
    (request) => model.send(request),
    (frame, action) => board.preview(frame, action),
  );
  /** @param {Action | null} action */
  const foresee = (action) => {
    const frame = ahead.take(action);
    if (!frame) return;
    painted = frame.token;
    board.show(frame.scene, frame.numbers);
  };
  /** @returns {{id: string, gesture: string}[]} */
  const unanswered = () => {
    /** @type {{id: string, gesture: string}[]} */
    const events = model.get("events");
    return events.slice(events.findIndex((event) => event.id === handled) + 1);
  };
  const board = new Board(el, (action, value, gesture = "") => {
    foresee([action, value]);
    // Of one drag, only the latest place matters.
    const waiting = unanswered().filter((event) => !gesture || event.gesture !== gesture);
    model.set("events", [...waiting, { id: newId(), action, value, gesture }]);
    model.save_changes();
  });
  board.intend = (action) => ahead.intend(action);
  const style = make("style", "", el);

  /** @type {Record<string, (...details: any[]) => void>} */
  const handlers = {
    "change:names"() {
      board.names = JSON.parse(model.get("names"));
    },
    "change:picture": () => hidePicture(style, model.get("picture")),
    "change:frame"() {
      const { scene: text, numbers, serial, confirms } = model.get("frame");
      if (!text) return;
      const frame = readFrame(text, numbers);
      handled = frame.scene.handled;
      if (painted && painted === confirms) board.say(...frame.scene.status);
      else board.show(frame.scene, frame.numbers);
      [painted, board.actions] = [undefined, model.get("frame").actions];
      board.end(frame.scene.ended ?? 0);
      ahead.startOver(unanswered().length ? null : serial);
      el.dispatchEvent(new Event("labkit-frame", { bubbles: true }));
    },
    "msg:custom"(message, buffers) {
      if (message?.token)
        ahead.receive(message.token, message.scene ? readFrame(message.scene, buffers[0], message.token) : null);
      if (message?.picture) storeOutput(model, "image/png", model.get("picture"), { "image/png": message.picture });
      if (message?.download) download(message.download, buffers[0]);
    },
  };
  for (const [event, handler] of Object.entries(handlers)) {
    model.on(event, handler);
    handler();
  }

  /** @type {(() => void)[]} */
  let leavers = [];
  const sight = new IntersectionObserver((entries) => {
    const view = el.closest(".labkit");
    if (view instanceof HTMLElement && !leavers.length) {
      leavers = [inhabit(view, board), watchKernel(model, view, GONE), watchControls(view, board, ahead, foresee)];
    }
    model.set("in_sight", entries[entries.length - 1].isIntersecting);
    model.set("page", String(performance.timeOrigin));
    model.save_changes();
  });
  sight.observe(el);

  return () => {
    sight.disconnect();
    for (const [event, handler] of Object.entries(handlers)) model.off(event, handler);
    for (const leave of leavers) leave();
    style.remove();
    board.close();
  };
}

/**
 * The controls send their own messages. This only watches them, to ask for frames and to paint those.
 * @param {HTMLElement} view
 * @param {Board} board
 * @param {Ahead} ahead
 * @param {(action: Action | null) => void} foresee
 */
function watchControls(view, board, ahead, foresee) {
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  /** @type {Element | null} */
  let under = null;
  /** @param {Element | null} element */
  const actionOf = (element) => {
    const [button, control] = [element?.closest("button:enabled"), element?.closest("[class*=labkit-at-]")];
    const actions = board.actions[/labkit-at-(\S+)/.exec(control?.className ?? "")?.[1] ?? ""];
    if (!button || !actions || control?.closest(".labkit-offer")) return null;
    return actions[
      Math.max([...(control?.querySelectorAll("button") ?? [])].indexOf(/** @type {HTMLButtonElement} */ (button)), 0)
    ];
  };
  for (const type of ["pointerover", "focusin"]) {
    const watch = (/** @type {Event} */ { target }) => {
      under = target instanceof Element && target.closest(".labkit-bars") ? target : null;
      if (type === "focusin")
        ahead.likely = [
          ["clicker", 1],
          ["clicker", -1],
        ];
      if (under) ahead.intend(actionOf(under));
    };
    view.addEventListener(type, watch, options);
  }
  view.addEventListener("labkit-frame", () => under && ahead.intend(actionOf(under)), options);
  for (const type of ["click", "change", "pointerdown", "keydown"]) {
    const watch = (/** @type {Event} */ { target }) => {
      if (!(target instanceof Element)) return;
      if (!view.contains(target)) {
        // It may be a linked view, or a cell that changes the analysis.
        [ahead.likely, ahead.intended] = [[], null];
        ahead.startOver(ahead.frame);
      } else if (target.closest(".labkit-present, .labkit-copy, .labkit-host")) return;
      else if (type === "change" || (type === "click" && target.closest("button"))) foresee(actionOf(target));
      else if (target.closest(".widget-slider")) foresee(null);
    };
    document.addEventListener(type, watch, options);
  }
  return () => listening.abort();
}

export default { render };
