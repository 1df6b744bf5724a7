// A frame's controls as plain HTML, with the classes that ipywidgets gives its own. Each offers only what was recorded.

import { each, make, put } from "./dom.js";

/** @typedef {(key: string, gesture?: string) => void} Use */

/**
 * The recorded values of a control, each with its words, its action, and whether it is the present one.
 * @param {ControlSpec} control
 * @param {StoredFrame["leadsTo"]} leadsTo
 * @returns {[string, string, boolean][]}
 */
function optionsOf({ name, value, options, decimals }, leadsTo) {
  if (options) return options.filter(([, key, isNow]) => isNow || key in leadsTo);
  const accepted = Object.keys(leadsTo).filter((key) => leadsTo[key][0] >= 0);
  const actions = accepted.map((key) => JSON.parse(key));
  const values = new Set([value, ...actions.filter(([action]) => action === name).map(([, each]) => each)]);
  return [...values]
    .sort((a, b) => a - b)
    .map((each) => [
      decimals === null ? String(each) : each.toFixed(decimals),
      JSON.stringify([name, each]),
      each === value,
    ]);
}

/**
 * @param {HTMLElement} element
 * @param {ControlSpec} control
 * @param {string} tag
 */
function labelled(element, { label, kind, style, enabled }, tag) {
  const slides = tag === "input" ? " widget-hslider" : "";
  put(element, { class: `widget-inline-hbox labkit-${kind.toLowerCase()} labkit-${style}${slides}` });
  each(element, ["span", tag, ...(slides ? ["output"] : [])], String, () => {});
  put(element.children[0], { class: "widget-label", text: label });
  return /** @type {HTMLInputElement} */ (
    put(element.children[1], { "aria-label": label, disabled: enabled ? null : "" })
  );
}

/** @type {Record<string, (element: HTMLElement, control: ControlSpec, options: [string, string, boolean][], use: Use) => void>} */
const DRAWN_AS = {
  Button(element, { kind, label, tip, enabled, style, value, key }, _, use) {
    const isOn = kind === "Switch" ? Boolean(value) : null;
    const classes = `jupyter-button labkit-${kind.toLowerCase()} labkit-${style}${isOn ? " mod-active" : ""}`;
    put(element, {
      class: classes,
      text: label,
      title: tip || null,
      disabled: enabled ? null : "",
      "aria-pressed": isOn,
    });
    element.onclick = () => use(key);
  },
  Pages(element, { options }, _, use) {
    put(element, { class: "widget-inline-hbox labkit-pages" });
    each(element, options ?? [], "button", (button, [text, key, isNow]) => {
      put(button, { class: `jupyter-button${isNow ? " mod-active" : ""}`, text, "aria-pressed": isNow });
      button.onclick = () => use(key);
    });
  },
  Menu(element, control, options, use) {
    const menu = labelled(element, control, "select");
    each(menu, options, "option", (option, [text, value]) => put(option, { text, value }));
    menu.value = options.find(([, , isNow]) => isNow)?.[1] ?? "";
    menu.onchange = () => use(menu.value);
  },
  Slider(element, control, options, use) {
    const slider = labelled(element, control, "input");
    const now = options.findIndex(([, , isNow]) => isNow);
    put(slider, { type: "range", max: options.length - 1, "aria-valuetext": options[now][0] });
    put(element.children[2], { class: "widget-readout", text: options[now][0] });
    slider.value = String(now);
    slider.oninput = () => use(options[Number(slider.value)][1], `slide ${control.name}`);
  },
  Words: (element, { label }) => put(element, { class: "widget-inline-hbox widget-html labkit-words", text: label }),
};
/** @type {Record<string, string>} */
const ALIKE = { Play: "Button", Switch: "Button", Number: "Menu", Scale: "Slider" };

/**
 * @param {HTMLElement} bars
 * @param {ControlSpec[][]} rows
 * @param {StoredFrame["leadsTo"]} leadsTo
 * @param {Use} use
 */
export function drawControls(bars, rows, leadsTo, use) {
  each(bars, rows, "div", (bar, controls) => {
    put(bar, { class: "labkit-bar" });
    // A control keeps its element, and so the focus, while others come and go around it.
    const known = new Map([...bar.children].map((child) => [child.getAttribute("data-control"), child]));
    const elements = controls.map((control) => {
      const [drawnAs, isButton] = [ALIKE[control.kind] ?? control.kind, "key" in control];
      const id = `${control.kind} ${control.name} ${control.kind === "Play" ? "" : control.label}`;
      const element = /** @type {HTMLElement} */ (known.get(id) ?? make(isButton ? "button" : "div"));
      const options = drawnAs === "Menu" || drawnAs === "Slider" ? optionsOf(control, leadsTo) : [];
      DRAWN_AS[drawnAs](put(element, { "data-control": id }), control, options, use);
      return element;
    });
    for (const child of known.values()) if (!elements.includes(/** @type {HTMLElement} */ (child))) child.remove();
    for (const [place, element] of elements.entries()) {
      if (bar.children[place] !== element) bar.insertBefore(element, bar.children[place] ?? null);
    }
  });
}
