// Joins a card to its widget in the kernel.

import { make, put } from "./dom.js";
import { storeOutput, watchKernel } from "./notebook.js";
import { Card } from "./question.js";

const RESTARTED = "Python has restarted or stopped. Run this cell again, after those above it. Your answers are kept.";

/** @param {{model: Model, el: HTMLElement}} widget */
function render({ model, el }) {
  const card = new Card(el, (action, value) => model.send({ action, value }));
  const { mark } = model.get("card");
  const text = `.${mark}, :is(.jp-OutputArea-child, .output_area):has(.${mark}) { display: none !important; }`;
  const style = put(make("style", "", el), { text });
  const show = () => card.show(model.get("card"));
  /** @param {{still: Record<string, unknown>}} message */
  const store = ({ still }) => storeOutput(model, "text/html", `"${mark}"`, still);
  model.on("change:card", show);
  model.on("msg:custom", store);
  show();
  const leave = watchKernel(model, card.element, RESTARTED);
  return () => {
    model.off("change:card", show);
    model.off("msg:custom", store);
    leave();
    style.remove();
  };
}

export default { render };
