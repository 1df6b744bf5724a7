// A button that sends a file to the kernel. It goes in pieces, because a long message would break the connection.

import { make, put } from "./dom.js";

const PIECE_BYTES = 1_000_000;

/** @param {{model: Model, el: HTMLElement}} widget */
function render({ model, el }) {
  const input = /** @type {HTMLInputElement} */ (put(make("input", "", el), { type: "file", hidden: "" }));
  const button = put(make("button", "jupyter-button", el), { text: "Upload a file…", title: model.get("tip") });
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", async () => {
    const file = input.files?.[0];
    if (!file) return;
    const [{ name, size }, most] = [file, model.get("most_bytes")];
    // Of a file over the limit, the kernel is told only the size.
    const content = size > most ? new ArrayBuffer(0) : await file.arrayBuffer();
    input.value = ""; // so that the same file, once corrected, can be chosen again
    for (let start = 0; start < Math.max(content.byteLength, 1); start += PIECE_BYTES) {
      model.send({ name, size, start }, undefined, [content.slice(start, start + PIECE_BYTES)]);
    }
  });
}

export default { render };
