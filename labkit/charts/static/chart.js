// One chart: axes, marks, labels, and the pointer.

const GLIDE_MILLISECONDS = 260;
const MOST_GLIDING = 700;
const DRAG_PIXELS = 6;

class Chart {
  constructor(element, board) {
    Object.assign(this, { board, shown: [] });
    this.legend = make("div", "lk-legend", element);
    this.box = make("div", "lk-plot", element);
    this.svg = make("svg:svg", "", this.box);
    this.frame = make("svg:g", "", this.svg);
    this.grid = make("svg:path", "lk-grid", this.frame);
    this.spine = make("svg:path", "lk-spine", this.frame);
    this.ticks = make("svg:g", "lk-ticks", this.frame);
    this.titles = make("svg:g", "lk-axis-titles", this.frame);
    this.clipped = make("svg:svg", "lk-clipped", this.frame);
    this.points = make("svg:g", "", this.frame);
    this.labels = make("svg:g", "lk-labels", this.frame);
    // What follows the pointer lies above the SVG, so that moving it repaints no points.
    this.band = make("div", "lk-band", this.box);
    this.ring = make("div", "lk-ring", this.box);
    this.tip = make("div", "lk-tip", this.box);
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      this.size = contentRect.width ? { ...contentRect.toJSON(), em: parseFloat(getComputedStyle(this.box).fontSize) } : null;
      this.draw();
    });
    this.observer.observe(this.box);
    this.box.onpointerdown = (event) => this.press(event);
    this.box.onpointermove = (event) => this.move(event);
    this.box.onpointerup = (event) => this.release(event);
    this.box.onpointercancel = () => this.release(null);
    this.box.onpointerleave = () => board.point(null);
    this.box.onkeydown = (event) => !event.ctrlKey && !event.metaKey && !event.altKey && chartKey(this, event) && event.preventDefault();
    this.box.addEventListener("focusin", ({ target }) => {
      if (target !== this.box) this.current = target.labkitAt?.item;
      if (this.current !== undefined && target.matches(":focus-visible")) board.point({ item: this.current, chart: this });
    });
    for (const layer of [this.ticks, this.titles, this.labels]) put(layer, { "aria-hidden": "true" });
  }

  update(spec) {
    const before = this.spec?.marks ?? [];
    this.spec = spec;
    this.legend.hidden = !spec.legend;
    each(this.legend, spec.legend ?? [], "span", drawKey);
    const [usable, label] = [spec.click || spec.drag, `${spec.title}. ${spec.y.label} against ${spec.x.label}.`];
    put(this.box, { role: usable ? "group" : "img", tabindex: usable ? 0 : null, "aria-label": usable ? `${label} ${keyHelp(spec)}` : label });
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches || this.pressed?.dragging;
    const glides = !calm && this.size && spec.marks.every((mark) => mark.data[0].length <= MOST_GLIDING);
    const origins = spec.marks.map((mark, index) => {
      const alike = glides && before[index]?.kind === mark.kind && this.shown[index]?.[0].length === mark.data[0].length;
      return alike ? this.shown[index] : null;
    });
    cancelAnimationFrame(this.animation);
    const started = performance.now();
    const advance = (share) => {
      const eased = 1 - (1 - share) ** 3;
      this.shown = spec.marks.map((mark, index) =>
        origins[index] && share < 1 ? between(origins[index], mark.data, mark.kind, eased) : mark.data,
      );
      if (share < 1) this.animation = requestAnimationFrame(() => tick());
    };
    const tick = () => {
      advance(Math.min((performance.now() - started) / GLIDE_MILLISECONDS, 1));
      this.drawMarks();
    };
    advance(origins.some(Boolean) ? 0 : 1);
    this.draw();
  }

  draw() {
    const { spec, size } = this;
    if (!spec || !size) return;
    const { em } = size;
    const [left, top] = [Math.round(spec.gutter * em), Math.round(0.35 * em)];
    const width = Math.max(Math.round(size.width - left - 0.6 * em), 10);
    const height = Math.max(Math.round(size.height - top - (spec.x.label ? 2.9 : 1.5) * em), 10);
    this.plot = { left, top, width, height, em, names: this.board.names, usable: Boolean(spec.click || spec.drag) };
    put(this.frame, { transform: `translate(${left + 0.5} ${top + 0.5})` });
    put(this.clipped, { width, height });
    const xs = thinned(spec.x.ticks, width, (text) => (0.55 * text.length + 0.5) * em).map(([at, text]) => [round(at * width), text]);
    const ys = thinned(spec.y.ticks, height, () => em).map(([at, text]) => [round((1 - at) * height), text]);
    put(this.grid, { d: xs.map(([x]) => `M${x} 0V${height}`).join("") + ys.map(([y]) => `M0 ${y}H${width}`).join("") });
    put(this.spine, { d: `M0 0V${height}H${width}` });
    const ticks = [
      ...xs.map(([x, text]) => ({ x, y: round(height + 1.15 * em), text, "text-anchor": "middle" })),
      ...ys.map(([y, text]) => ({ x: round(-0.35 * em), y: round(y + 0.3 * em), text: shortened(text, 14), "text-anchor": "end" })),
    ];
    each(this.ticks, ticks, "svg:text", put);
    const titles = [
      { x: width / 2, y: round(height + 2.45 * em), text: shortened(spec.x.label, (width + left) / (0.5 * em)) },
      { x: -height / 2, y: round(em - left), text: shortened(spec.y.label, (height + em) / (0.5 * em)), transform: "rotate(-90)" },
    ];
    each(this.titles, titles, "svg:text", put);
    each(this.labels, spec.labels, "svg:text", (text, label) =>
      put(text, {
        x: round(label.x * width + label.side * 0.5 * em),
        y: round((1 - label.y) * height + (0.3 - 0.6 * label.lift) * em),
        "text-anchor": label.side > 0 ? "start" : "end",
        class: toneClass(label.tone),
        text: label.text,
      }),
    );
    this.drawMarks();
  }

  drawMarks() {
    if (!this.plot) return;
    const marks = this.spec.marks.map((mark, index) => ({ mark, data: this.shown[index] }));
    for (const parent of [this.clipped, this.points]) {
      const these = marks.filter(({ mark }) => (mark.kind === "points") === (parent === this.points));
      each(parent, these, "svg:g", (layer, { mark, data }) => DRAW[mark.kind](layer, mark, data, this.plot));
    }
    this.highlight();
  }

  /** Calls `visit` with the item, place and status of each point that can be clicked. */
  eachPoint(visit, places = this.shown) {
    if (!this.plot) return;
    const { left, top, width, height } = this.plot;
    this.spec.marks.forEach((mark, index) => {
      if (mark.kind !== "points") return;
      const [x, y, items, , statuses] = places[index];
      for (let i = 0; i < x.length; i++) {
        if (items[i] >= 0 && x[i] + y[i] < 1e6) visit(items[i], left + x[i] * width, top + (1 - y[i]) * height, statuses[i]);
      }
    });
  }

  /** Moves the keyboard's focus to a point. In a crowd that is drawn as one path, its tip is read out instead. */
  visit(item) {
    this.current = item;
    const element = [...this.points.querySelectorAll("[data-case]")].find((path) => path.labkitAt.item === item);
    put(this.tip, { role: element ? null : "status" });
    (element ?? this.box).focus({ preventScroll: true });
    this.board.point({ item, chart: this });
  }

  place(event) {
    const box = this.box.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  /** The nearest point, so that small ones are easy to hit. Of equally near ones, that on top. */
  nearest([pointerX, pointerY]) {
    let [best, reach] = [null, this.plot?.em];
    this.eachPoint((item, x, y) => {
      const distance = Math.hypot(x - pointerX, y - pointerY);
      if (distance <= reach) [best, reach] = [item, distance];
    });
    return best;
  }

  highlight() {
    const { item, chart } = this.board.pointed ?? {};
    let found = null;
    if (item !== undefined) this.eachPoint((each, x, y, status) => each === item && (found = { x, y, status }));
    put(this.ring, { style: found ? `display:block;transform:translate(${round(found.x)}px,${round(found.y)}px)` : null });
    if (!found || chart !== this) return void put(this.tip, { style: null });
    const side = found.x > this.size.width / 2 ? "calc(-100% - 0.8em)" : "0.8em";
    put(this.tip, {
      text: this.board.names[item] + (found.status === DROPPED ? " (dropped)" : this.board.describe(item)),
      style: `display:block;transform:translate(${round(found.x)}px,${round(found.y)}px) translate(${side},${found.y > this.size.height / 2 ? "-100%" : 0})`,
    });
  }

  share([x, y]) {
    const { left, top, width, height } = this.plot;
    return [(x - left) / width, 1 - (y - top) / height];
  }

  press(event) {
    if (event.button || !this.plot) return;
    const at = this.place(event);
    this.pressed = { at, item: this.nearest(at) };
    this.box.setPointerCapture(event.pointerId);
  }

  move(event) {
    const [at, { pressed, spec }] = [this.place(event), this];
    if (!pressed) {
      const item = this.nearest(at);
      put(this.box, { "data-pointer": item !== null && (spec.click || spec.drag) ? "point" : spec.brush === "" ? null : "range" });
      return this.board.point(item === null ? null : { item, chart: this });
    }
    pressed.moved ||= Math.hypot(at[0] - pressed.at[0], at[1] - pressed.at[1]) > DRAG_PIXELS;
    if (spec.drag && pressed.item !== null && pressed.moved) {
      pressed.dragging = true;
      const [x, y] = this.share(at).map((share) => Math.min(Math.max(share, 0.01), 0.99));
      this.board.send(spec.drag, { chart: spec.key, item: pressed.item, x, y }, { replacing: true });
    } else if (spec.brush && pressed.moved) {
      const [from, width] = [Math.min(at[0], pressed.at[0]), Math.abs(at[0] - pressed.at[0])];
      put(this.band, { style: `display:block;left:${from}px;width:${width}px;top:${this.plot.top}px;height:${this.plot.height}px` });
    }
  }

  release(event) {
    const { pressed, spec } = this;
    this.pressed = null;
    put(this.band, { style: null });
    if (!pressed || !event || pressed.dragging) return;
    const at = this.place(event);
    if (spec.brush && Math.abs(at[0] - pressed.at[0]) > 2 * DRAG_PIXELS) {
      const [from, to] = [this.share(pressed.at)[0], this.share(at)[0]].sort((a, b) => a - b);
      this.board.send(spec.brush, { chart: spec.key, from, to });
    } else if (spec.click && pressed.item !== null && this.nearest(at) === pressed.item) {
      this.board.send(spec.click, pressed.item);
    }
  }

  close() {
    cancelAnimationFrame(this.animation);
    this.observer.disconnect();
  }
}

/** Every second or third tick, where all would overlap. */
function thinned(ticks, length, room) {
  if (ticks.length < 2) return ticks;
  const gap = (Math.abs(ticks.at(-1)[0] - ticks[0][0]) * length) / (ticks.length - 1);
  if (ticks.some(([, text]) => !/^[−\d]/.test(text))) {
    const letters = (gap / room("mmmmmmmmmm")) * 10;
    return room("") === room("m") ? ticks : ticks.map(([at, text]) => [at, shortened(text, letters + 1)]);
  }
  const every = Math.ceil(Math.max(...ticks.map(([, text]) => room(text))) / gap);
  return ticks.filter((_, index) => index % every === 0);
}

function shortened(text, letters) {
  return text.length <= letters ? text : `${text.slice(0, Math.max(Math.floor(letters) - 1, 1))}…`;
}

function drawKey(element, key) {
  if (!element.firstChild) {
    make("svg:path", "", put(make("svg:svg", "", element), { viewBox: "0 0 18 12", "aria-hidden": "true" }));
    make("span", "", element);
  }
  const group = Number(/^group(\d)$/.exec(key.tone)?.[1] ?? 0);
  const [d, style] = {
    line: ["M0 6H18", "lk-line"],
    dashed: ["M0 6H18", "lk-line lk-dashed"],
    bar: ["M3 1H15V11H3z", "lk-bars"],
    point: [`M9 6${symbol(group, 0, 4)}`, "lk-point"],
    flagged: [`M9 6${symbol(0, 0, 4)}`, "lk-line"],
    dropped: [`M9 6${symbol(0, DROPPED, 4)}`, "lk-line"],
  }[key.symbol];
  put(element.firstChild.firstChild, { d, class: `${style} ${toneClass(key.tone)}`, "stroke-width": 1.7 });
  put(element.lastChild, { text: key.text });
}
