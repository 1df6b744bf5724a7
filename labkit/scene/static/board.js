// The board lays out a scene's panels. It knows nothing of statistics, or of any one view.

import { Chart } from "./chart.js";
import { each, make, put, toneClass } from "./dom.js";
import { unpack } from "./marks.js";
import { Note, Strip, Table } from "./panels.js";

/** @type {Record<PanelSpec["kind"], new (element: Element, board: Board, spec: any) => Panel>} */
const PANELS = { Chart, Table, Strip, Note };

/** @type {Record<string, number>} */
export const STEP_KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

/**
 * @param {PanelSpec} spec
 * @param {Float32Array} numbers
 */
function unpackMarks(spec, numbers) {
  for (const mark of spec.marks ?? []) mark.data = unpack(numbers, mark.packed);
}

export class Board {
  /** @type {string[]} of the cases or models that points stand for */
  names = [];
  /** @type {Map<string, {element: HTMLElement, title: HTMLElement, panel: Panel}>} */
  panels = new Map();
  /** @type {{item: number, chart: Chart} | null} */
  pointed = null;
  /** @type {{labels: string[], data: Arrays} | null} */
  details = null;
  /** @type {Record<string, Action[]>} what the buttons above the board would send */
  actions = {};
  /** @type {(action: Action | null) => void} is told what a click would send, where the pointer or the focus is */
  intend = () => {};
  /** The way in which a clicker has just found nothing more: 1, −1, or 0 if it has not. */
  ended = 0;
  onEnd = () => {};
  /** @type {Element | null} the chip that asked for the next frame */
  pressed = null;
  settling = 0;
  timer = 0;

  /**
   * @param {Element} element
   * @param {Send} send reports what the user did
   */
  constructor(element, send) {
    this.send = send;
    this.element = put(make("div", "labkit-board tex2jax_ignore mathjax_ignore", element), { tabindex: -1 });
    this.rows = make("div", "lk-rows", this.element);
    this.status = put(make("div", "", this.element), { role: "status" });
  }

  /**
   * @param {SceneSpec} scene
   * @param {Float32Array} numbers
   */
  show(scene, numbers) {
    const hadFocus = this.element.contains(document.activeElement);
    this.details = scene.details ? { labels: scene.details.labels, data: unpack(numbers, scene.details.packed) } : null;
    const unused = new Map(this.panels);
    each(this.rows, scene.rows, "div", (row, { height, panels }) => {
      put(row, { class: "lk-row", style: `--height:${height}` });
      const elements = panels.map((spec) => {
        const id = `${spec.kind} ${spec.key}`;
        unused.delete(id);
        unpackMarks(spec, numbers);
        const { element, title, panel } = this.panels.get(id) ?? this.create(id, spec);
        put(element, { style: `--width:${spec.width}` });
        put(title, { text: spec.title });
        panel.update(spec);
        return element;
      });
      const same =
        elements.length === row.children.length && elements.every((element, i) => row.children[i] === element);
      if (!same) row.replaceChildren(...elements);
    });
    for (const [id, { panel }] of unused) {
      panel.close?.();
      this.panels.delete(id);
    }
    this.say(...scene.status);
    if (hadFocus && !this.element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    // On a phone, the reply to a button that has gone can be a screen above it.
    if (this.pressed?.isConnected === false) this.rows.querySelector(".lk-lead")?.scrollIntoView({ block: "nearest" });
    this.pressed = null;
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.reachScrollers(), 300);
    clearTimeout(this.timer);
    const { after } = scene;
    if (after) this.timer = setTimeout(() => this.send(after[1], null), after[0]);
  }

  /**
   * @param {string} text
   * @param {string} tone
   */
  say(text, tone) {
    put(this.status, { text, title: text, class: `lk-status ${toneClass(tone)}` });
  }

  /** @param {number} by */
  end(by) {
    this.ended = by;
    if (by) this.onEnd();
  }

  /**
   * @param {string} id
   * @param {PanelSpec} spec
   */
  create(id, spec) {
    const element = put(make("div", `lk-panel lk-${spec.kind.toLowerCase()}`), { "data-panel": spec.key });
    const title = make("div", "lk-title", element);
    const made = { element, title, panel: new PANELS[spec.kind](element, this, spec) };
    this.panels.set(id, made);
    return made;
  }

  /** What scrolls must be a stop for Tab. Measuring forces a layout, so it waits until the frame is painted. */
  reachScrollers() {
    for (const element of this.element.querySelectorAll(".lk-scroller, .lk-note, .lk-chips, .lk-status")) {
      const scrolls = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
      put(element, { tabindex: scrolls ? 0 : null });
    }
  }

  /**
   * The lines that follow an item's name in its tip.
   * @param {number} item
   */
  describe(item) {
    const { details } = this;
    const at = details?.data[0].indexOf(item) ?? -1;
    if (!details || at < 0) return "";
    /** @param {number} value */
    const written = (value) =>
      Number.isNaN(value) ? "undefined" : value.toFixed(Math.abs(value) < 1 ? 3 : 2).replace("-", "−");
    return details.labels.map((label, i) => `\n${label} ${written(details.data[i + 1][at])}`).join("");
  }

  /**
   * Marks one item in every chart.
   * @param {Board["pointed"]} pointed
   */
  point(pointed) {
    if (pointed?.item === this.pointed?.item && pointed?.chart === this.pointed?.chart) return;
    this.pointed = pointed;
    this.intend(pointed?.chart.spec.click ? [pointed.chart.spec.click, pointed.item] : null);
    for (const { panel } of this.panels.values()) panel.highlight?.();
  }

  /**
   * @param {Frame | null} frame what a click would show, where the pointer is
   * @param {Action | null} action what that click would send
   */
  preview(frame, action) {
    const specs = frame?.scene.rows.flatMap((row) => row.panels) ?? [];
    for (const [id, { panel }] of this.panels) {
      const spec = specs.find(({ kind, key }) => `${kind} ${key}` === id);
      if (frame && spec) unpackMarks(spec, frame.numbers);
      panel.preview?.(spec, action);
    }
  }

  close() {
    clearTimeout(this.settling);
    clearTimeout(this.timer);
    for (const { panel } of this.panels.values()) panel.close?.();
    // JupyterLab keeps a closed widget's model, and through it our element. So let go of all that is inside.
    this.panels.clear();
    this.rows.replaceChildren();
    [this.names, this.pointed, this.details] = [[], null, null];
  }
}
