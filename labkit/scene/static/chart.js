// One chart: its axes, marks and labels, and the glide from one frame to the next.

/** @import { Board } from "./board.js" */
import { each, make, put, round, toneClass } from "./dom.js";
import { Input, keyHelp } from "./input.js";
import { measurer, placedApart, shortened, TICK_SIZE, TITLE_SIZE, thinned } from "./lettering.js";
import { between, DRAW, DROPPED, drawKey, MOST_ELEMENTS } from "./marks.js";

const GLIDE_MILLISECONDS = 260;

export class Chart {
  /** @type {Arrays[]} each mark's arrays, where the glide has got to */
  shown = [];
  /** @type {{width: number, height: number, em: number, measure: Measure} | null} */
  size = null;
  /** @type {Plot} */
  plot = { left: 0, top: 0, width: 0, height: 0, em: 0, measure: () => 0, names: [], usable: false };
  animation = 0;

  /**
   * @param {Element} element
   * @param {Board} board
   * @param {ChartSpec} spec
   */
  constructor(element, board, spec) {
    this.board = board;
    this.element = element;
    /** What is drawn. It differs from what the frame holds only while another button's chart is previewed. */
    this.spec = spec;
    this.held = spec;
    this.legend = make("div", "lk-legend", element);
    this.box = make("div", "lk-plot", element);
    this.frame = make("svg:g", "", make("svg:svg", "", this.box));
    this.grid = make("svg:path", "lk-grid", this.frame);
    this.spine = make("svg:path", "lk-spine", this.frame);
    this.ticks = make("svg:g", "lk-ticks", this.frame);
    this.titles = make("svg:g", "lk-axis-titles", this.frame);
    this.clipped = make("svg:svg", "lk-clipped", this.frame);
    this.ghosts = make("svg:svg", "lk-ghosts", this.frame);
    this.points = make("svg:g", "", this.frame);
    this.labels = make("svg:g", "lk-labels", this.frame);
    // What follows the pointer lies above the SVG, so that moving it repaints no points.
    this.band = make("div", "lk-band", this.box);
    this.ring = make("div", "lk-ring", this.box);
    this.tip = make("div", "lk-tip", this.box);
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      const { width, height } = contentRect;
      const { fontSize, fontFamily } = getComputedStyle(this.box);
      const em = Number.parseFloat(fontSize);
      this.size = width ? { width, height, em, measure: measurer(fontFamily, em) } : null;
      this.draw();
    });
    this.observer.observe(this.box);
    this.input = new Input(this);
    for (const layer of [this.ticks, this.titles, this.labels]) put(layer, { "aria-hidden": "true" });
  }

  /** @param {ChartSpec} spec */
  update(spec) {
    this.held = spec;
    this.glideTo(spec);
  }

  /** @param {ChartSpec} spec */
  glideTo(spec) {
    const before = this.spec.marks;
    this.spec = spec;
    this.element.classList.toggle("lk-small", spec.small);
    this.element.classList.toggle("lk-tall", spec.tall);
    put(this.element.children[0], { text: spec.title });
    this.legend.hidden = !spec.legend;
    each(this.legend, spec.legend ?? [], "span", drawKey);
    const label = `${spec.title}. ${spec.y.label} against ${spec.x.label}.`;
    if (spec.click || spec.drag)
      put(this.box, { role: "group", tabindex: 0, "aria-label": `${label} ${keyHelp(spec)}` });
    else put(this.box, { role: "img", tabindex: null, "aria-label": label });
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches || this.input.dragged !== null;
    const glides = !calm && this.size && spec.marks.every((mark) => mark.data[0].length <= MOST_ELEMENTS);
    const origins = spec.marks.map((mark, index) => {
      const alike = before[index]?.kind === mark.kind && this.shown[index]?.[0].length === mark.data[0].length;
      return glides && alike ? this.shown[index] : null;
    });
    cancelAnimationFrame(this.animation);
    const started = performance.now();
    /** @param {number} share of the glide's time */
    const advance = (share) => {
      this.shown = spec.marks.map((mark, index) =>
        origins[index] && share < 1 ? between(origins[index], mark, 1 - (1 - share) ** 3) : mark.data,
      );
      if (share < 1) this.animation = requestAnimationFrame(tick);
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
    if (!size) return;
    const { em, measure } = size;
    const [left, top] = [Math.round(spec.gutter * em), Math.round(0.35 * em)];
    const width = Math.max(Math.round(size.width - left - 0.6 * em), 10);
    const height = Math.max(Math.round(size.height - top - (spec.x.label ? 2.9 : 1.5) * em), 10);
    this.plot = {
      left,
      top,
      width,
      height,
      em,
      measure,
      names: this.board.names,
      usable: Boolean(spec.click || spec.drag),
    };
    put(this.frame, { transform: `translate(${left + 0.5} ${top + 0.5})` });
    for (const layer of [this.clipped, this.ghosts]) put(layer, { width, height });
    this.drawAxes();
    each(this.labels, placedApart(spec.labels, this.plot), "svg:text", (element, { x, y, tone, text }) =>
      put(element, { x: round(x), y: round(y), class: toneClass(tone), text }),
    );
    this.drawMarks();
  }

  drawAxes() {
    const { spec } = this;
    const { left, width, height, em, measure } = this.plot;
    const tickWidth = (/** @type {string} */ text) => measure(text, TICK_SIZE);
    const titleWidth = (/** @type {string} */ text) => measure(text, TITLE_SIZE);
    const right = width + 0.6 * em;
    const across = thinned(spec.x.ticks, width, (text) => tickWidth(text) + 0.5 * em).map(([at, text]) => ({
      x: round(at * width),
      dx: round(Math.min(right - at * width - tickWidth(text) / 2, 0)), // the last one must not be cut
      y: round(height + 1.15 * em),
      text,
      "text-anchor": "middle",
    }));
    const up = thinned(spec.y.ticks, height, () => em).map(([at, text]) => ({
      x: round(-0.35 * em),
      dx: null,
      y: round((1 - at) * height + 0.3 * em),
      text: shortened(text, left - (spec.y.label ? 1.4 : 0.35) * em, tickWidth),
      "text-anchor": "end",
    }));
    const lines = [
      ...across.map(({ x }) => `M${x} 0V${height}`),
      ...up.map(({ y }) => `M0 ${round(y - 0.3 * em)}H${width}`),
    ];
    put(this.grid, { d: lines.join("") });
    put(this.spine, { d: `M0 0V${height}H${width}` });
    each(this.ticks, [...across, ...up], "svg:text", put);
    // A long title may reach into the corner between the axes.
    const bottom = height + 1.5 * em;
    const xText = shortened(spec.x.label, left + right, titleWidth);
    const yText = shortened(spec.y.label, bottom, titleWidth);
    const titles = [
      {
        x: round(Math.min(width / 2, right - titleWidth(xText) / 2)),
        y: round(height + 2.45 * em),
        text: xText,
        transform: null,
      },
      {
        x: round(-Math.max(height / 2, titleWidth(yText) / 2)),
        y: round(em - left),
        text: yText,
        transform: "rotate(-90)",
      },
    ];
    each(this.titles, titles, "svg:text", put);
  }

  drawMarks() {
    if (!this.size) return;
    const marks = this.spec.marks.map((mark, index) => ({ mark, data: this.shown[index] }));
    for (const parent of [this.clipped, this.points]) {
      const these = marks.filter(({ mark }) => (mark.kind === "points") === (parent === this.points));
      each(parent, these, "svg:g", (layer, { mark, data }) => DRAW[mark.kind](layer, mark, data, this.plot));
    }
    this.highlight();
  }

  /**
   * Shows another frame's chart in place of this one, or else its solid lines as ghosts on this frame's axes.
   * @param {ChartSpec | undefined} other
   * @param {Action | null} action
   */
  preview(other, action) {
    const wanted = other && action?.[0] === this.held.follows ? other : this.held;
    if (wanted !== this.spec) this.glideTo(wanted);
    const haunts = this.spec.previews && this.board.pointed;
    const lines = (haunts && other?.marks.filter(({ kind, dashed }) => kind === "line" && !dashed)) || [];
    each(this.ghosts, lines, "svg:g", (layer, mark) => {
      if (!other) return;
      const data = mark.data.map((shares, axis) => {
        const [from, to] = axis ? [other.y, this.spec.y] : [other.x, this.spec.x];
        return shares.map((share) => (from.low + share * (from.high - from.low) - to.low) / (to.high - to.low));
      });
      DRAW.line(layer, { ...mark, width: 2.5 * mark.width }, data, this.plot);
    });
  }

  /** Each point that stands for an item, with its place in pixels. */
  places(arrays = this.shown) {
    const { left, top, width, height } = this.plot;
    const found = [];
    for (const [index, mark] of this.spec.marks.entries()) {
      if (mark.kind !== "points") continue;
      const [x, y, items, , statuses] = arrays[index];
      for (let i = 0; i < x.length; i++) {
        if (items[i] < 0 || !(x[i] + y[i] < 1e6)) continue;
        found.push({ item: items[i], x: left + x[i] * width, y: top + (1 - y[i]) * height, status: statuses[i] });
      }
    }
    return found;
  }

  highlight() {
    const { pointed } = this.board;
    const found = pointed && this.places().findLast(({ item }) => item === pointed.item);
    const there = found && `display:block;transform:translate(${round(found.x)}px,${round(found.y)}px)`;
    put(this.ring, { style: there ?? null });
    if (!found || pointed.chart !== this || !this.size) {
      put(this.tip, { style: null });
      return;
    }
    const side = found.x > this.size.width / 2 ? "calc(-100% - 0.8em)" : "0.8em";
    put(this.tip, {
      text: this.board.names[found.item] + (found.status === DROPPED ? " (dropped)" : this.board.describe(found.item)),
      style: `${there} translate(${side},${found.y > this.size.height / 2 ? "-100%" : 0})`,
    });
  }

  /**
   * A place in pixels, as shares of the plot's width and height.
   * @param {Place} place
   */
  share([x, y]) {
    const { left, top, width, height } = this.plot;
    return [(x - left) / width, 1 - (y - top) / height];
  }

  close() {
    cancelAnimationFrame(this.animation);
    this.observer.disconnect();
  }
}
