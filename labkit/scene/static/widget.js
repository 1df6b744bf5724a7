// Joins a board to its widget in the kernel.

import { Board } from "./board.js";
import { make, newId } from "./dom.js";
import { download, hidePicture, storePicture, watchKernel } from "./notebook.js";
import { inhabit } from "./shell.js";

/** @param {{model: Model, el: HTMLElement}} widget */
function render({ model, el }) {
  /** @type {string | undefined} the last event that the kernel has answered */
  let handled;
  const board = new Board(el, (action, value, gesture = "") => {
    /** @type {{id: string, gesture: string}[]} */
    const events = model.get("events");
    const waiting = events.slice(events.findIndex((event) => event.id === handled) + 1);
    // Of one drag, only the latest place matters.
    model.set("events", [
      ...waiting.filter((event) => !gesture || event.gesture !== gesture),
      { id: newId(), action, value, gesture },
    ]);
    model.save_changes();
  });
  const style = make("style", "", el);

  /** @type {Record<string, (...details: any[]) => void>} */
  const handlers = {
    "change:names"() {
      board.names = JSON.parse(model.get("names"));
    },
    "change:picture": () => hidePicture(style, model.get("picture")),
    "change:frame"() {
      const { scene: text, numbers } = model.get("frame");
      if (!text) return;
      const scene = JSON.parse(text);
      handled = scene.handled;
      board.show(
        scene,
        new Float32Array(numbers.buffer.slice(numbers.byteOffset, numbers.byteOffset + numbers.byteLength)),
      );
    },
    "msg:custom"(message, buffers) {
      if (message?.picture) storePicture(model, message.picture);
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
    if (view instanceof HTMLElement && !leavers.length) leavers = [inhabit(view, board), watchKernel(model, view)];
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

export default { render };
