// The notebook around a view: its still picture, whether its kernel is there, and files to download.

import { make, put } from "./dom.js";

const GONE =
  "Python has restarted or stopped, so this view no longer answers. Run its cell again, after those above it. " +
  "If you had worked on a table here, the new view will offer to restore that.";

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
 * After a reload, Jupyter no longer knows which output the kernel's new picture is for. JupyterLab lets us find it.
 * @param {Model} model
 * @param {string} picture
 */
export function storePicture(model, picture) {
  for (const { outputs } of model.widget_manager?.context?.model?.cells ?? []) {
    for (let index = 0; index < (outputs?.length ?? 0); index++) {
      const output = outputs.get(index);
      if (!String(output.data["image/png"]).includes(model.get("picture"))) continue;
      outputs.set(index, { ...output.toJSON(), data: { ...output.data, "image/png": picture } });
    }
  }
}

/**
 * Returns a function that stops the watching.
 * @param {Model} model
 * @param {HTMLElement} view
 */
export function watchKernel(model, view) {
  const first = model.widget_manager?.kernel?.id;
  const notice = put(make("div", "labkit-notice"), { role: "alert", text: GONE });
  const timer = setInterval(() => {
    const kernel = model.widget_manager?.kernel;
    const isGone = view.matches(".jupyter-widgets-disconnected") || kernel?.id !== first || kernel?.status === "dead";
    if (isGone === notice.isConnected) return;
    for (const part of view.querySelectorAll(".labkit-bars, .labkit-host")) part.toggleAttribute("inert", isGone);
    if (isGone) view.append(notice);
    else notice.remove();
  }, 500);
  return () => clearInterval(timer);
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
