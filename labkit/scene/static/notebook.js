// The notebook around a view: its still picture, whether its kernel is there, and files to download.

import { make, put } from "./dom.js";

/**
 * The still picture is another output, and is hidden for as long as the live view is on the page.
 * @param {Element} style
 * @param {string} mark some bytes of that picture, and of no other, in base 64
 */
export function hidePicture(style, mark) {
  const picture = `img[src*="${mark}"]`;
  put(style, {
    text: mark && `${picture}, :is(.jp-OutputArea-child, .output_area):has(${picture}) { display: none !important; }`,
  });
}

/**
 * After a reload, Jupyter no longer knows which output the kernel's update is for. JupyterLab lets us find it.
 * @param {Model} model
 * @param {string} type of the content that has the mark in it
 * @param {string} mark
 * @param {Record<string, unknown>} content
 */
export function storeOutput(model, type, mark, content) {
  for (const { outputs } of model.widget_manager?.context?.model?.cells ?? []) {
    for (let index = 0; index < (outputs?.length ?? 0); index++) {
      const output = outputs.get(index);
      if (!String(output.data[type]).includes(mark)) continue;
      outputs.set(index, { ...output.toJSON(), data: { ...output.data, ...content } });
    }
  }
}

/**
 * Returns a function that stops the watching.
 * @param {Model} model
 * @param {HTMLElement} view
 * @param {string} text what to say once the kernel has gone
 */
export function watchKernel(model, view, text) {
  const first = model.widget_manager?.kernel;
  const notice = put(make("div", "labkit-notice"), { role: "alert", text });
  // A widget that came back with a reload is not marked as disconnected by a restart.
  let hasRestarted = false;
  const noteRestart = () => {
    hasRestarted ||= /restarting|dead/.test(first.status);
  };
  first?.statusChanged?.connect(noteRestart);
  const timer = setInterval(() => {
    const isOther = model.widget_manager?.kernel?.id !== first?.id;
    const isGone = hasRestarted || isOther || view.closest(".jupyter-widgets-disconnected") !== null;
    if (isGone === notice.isConnected) return;
    for (const part of view.children) part.toggleAttribute("inert", isGone && part !== notice);
    if (isGone) view.append(notice);
    else notice.remove();
  }, 500);
  return () => {
    clearInterval(timer);
    first?.statusChanged?.disconnect(noteRestart);
  };
}

/**
 * @param {string} name
 * @param {DataView<ArrayBuffer>} content
 */
export function download(name, content) {
  const address = URL.createObjectURL(new Blob([content]));
  put(make("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
