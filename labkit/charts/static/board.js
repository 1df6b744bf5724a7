// The board lays out a scene's panels. It knows nothing of statistics, or of any one view.

class Board {
  /** `send(action, value, options)` reports what the user did. */
  constructor(element, send) {
    Object.assign(this, { send, names: [], panels: new Map() });
    this.element = make("div", "labkit-board tex2jax_ignore mathjax_ignore", element);
    put(this.element, { tabindex: -1 });
    this.rows = make("div", "lk-rows", this.element);
    this.status = put(make("div", "", this.element), { role: "status" });
  }

  show(scene, numbers) {
    const hadFocus = this.element.contains(document.activeElement);
    const unpack = ([start, length, arrays]) =>
      Array.from({ length: arrays }, (_, i) => numbers.subarray(start + i * length, start + (i + 1) * length));
    this.details = scene.details && { labels: scene.details.labels, data: unpack(scene.details.data) };
    const unused = new Map(this.panels);
    each(this.rows, scene.rows, "div", (row, { height, panels }) => {
      put(row, { class: "lk-row", style: `flex:${height} 1 0` });
      const elements = panels.map((spec) => {
        const id = `${spec.kind} ${spec.key}`;
        unused.delete(id);
        for (const mark of spec.marks ?? []) mark.data = unpack(mark.data);
        if (!this.panels.has(id)) this.panels.set(id, this.create(spec));
        const { element, title, panel } = this.panels.get(id);
        put(element, { style: `flex:${spec.width} 1 0` });
        put(title, { text: spec.title, title: spec.title });
        panel.update(spec);
        return element;
      });
      const same = elements.length === row.children.length && elements.every((element, i) => row.children[i] === element);
      if (!same) row.replaceChildren(...elements);
    });
    for (const [id, { panel }] of unused) {
      panel.close?.();
      this.panels.delete(id);
    }
    const [text, tone] = scene.status;
    put(this.status, { text, title: text, class: `lk-status ${toneClass(tone)}` });
    if (hadFocus && !this.element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.reachScrollers(), 300);
    clearTimeout(this.timer);
    if (scene.after) this.timer = setTimeout(() => this.send(scene.after[1], null), scene.after[0]);
  }

  create(spec) {
    const element = put(make("div", `lk-panel lk-${spec.kind.toLowerCase()}`), { "data-panel": spec.key });
    const title = make("div", "lk-title", element);
    return { element, title, panel: new PANELS[spec.kind](element, this) };
  }

  /** What scrolls must be a stop for Tab. Measuring forces a layout, so it waits until the frame is painted. */
  reachScrollers() {
    for (const element of this.element.querySelectorAll(".lk-scroller, .lk-note, .lk-chips, .lk-status")) {
      const scrolls = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
      put(element, { tabindex: scrolls ? 0 : null });
    }
  }

  /** The lines that follow an item's name in its tip. */
  describe(item) {
    const at = this.details?.data[0].indexOf(item) ?? -1;
    const show = (value) => (Number.isNaN(value) ? "undefined" : value.toFixed(Math.abs(value) < 1 ? 3 : 2).replace("-", "−"));
    return at < 0 ? "" : this.details.labels.map((label, i) => `\n${label} ${show(this.details.data[i + 1][at])}`).join("");
  }

  /** Marks one item in every chart. */
  point(pointed) {
    if (pointed?.item === this.pointed?.item && pointed?.chart === this.pointed?.chart) return;
    this.pointed = pointed;
    for (const { panel } of this.panels.values()) panel.highlight?.();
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
