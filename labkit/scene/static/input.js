// Using a chart by mouse, touch and keyboard. Tab reaches the plot, and the arrow keys then move among its points.

/** @import { Chart } from "./chart.js" */
import { newId, put } from "./dom.js";
import { drawnAs } from "./marks.js";

const DRAG_PIXELS = 6;
const NUDGE = 0.04; // of the plot's size
/** @type {Record<string, Place>} */
const ARROWS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @param {ChartSpec} spec */
export function keyHelp(spec) {
  const abilities = [
    "Arrow keys move among the points.",
    spec.click && "Enter chooses one.",
    spec.brush && "[ and ] end the range at one.",
    spec.drag && "Shift and an arrow key drags one.",
  ];
  return abilities.filter(Boolean).join(" ");
}

export class Input {
  /** @type {{at: Place, item: number | null, moved?: boolean, gesture: string} | null} */
  pressed = null;
  /** @type {number | undefined} the item that the keyboard is at */
  current;

  /** @param {Chart} chart */
  constructor(chart) {
    this.chart = chart;
    const { box, board } = chart;
    box.addEventListener("pointerdown", (event) => this.press(event));
    box.addEventListener("pointermove", (event) => this.move(event));
    box.addEventListener("pointerup", (event) => this.release(event));
    box.addEventListener("pointercancel", () => this.release(null));
    box.addEventListener("pointerleave", () => board.point(null));
    // A finger on a point that can be dragged must not scroll the page. Anywhere else it still does.
    const holdStill = (/** @type {TouchEvent} */ event) => this.dragged !== null && event.preventDefault();
    box.addEventListener("touchstart", holdStill, { passive: false });
    box.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.key(event)) event.preventDefault();
    });
    box.addEventListener("focusin", ({ target }) => {
      if (!(target instanceof Element)) return;
      if (target !== box) this.current = drawnAs.get(target)?.item;
      if (this.current !== undefined && target.matches(":focus-visible")) board.point({ item: this.current, chart });
    });
  }

  get dragged() {
    return this.chart.spec.drag ? (this.pressed?.item ?? null) : null;
  }

  /**
   * @param {PointerEvent} event
   * @returns {Place}
   */
  place(event) {
    const box = this.chart.box.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  /**
   * The nearest point, so that small ones are easy to hit. Of equally near ones, that on top.
   * @param {PointerEvent} event
   */
  nearest(event) {
    const [pointerX, pointerY] = this.place(event);
    let best = /** @type {number | null} */ (null);
    let reach = this.chart.plot.em * (event.pointerType === "touch" ? 1.7 : 1);
    for (const { item, x, y } of this.chart.places()) {
      const distance = Math.hypot(x - pointerX, y - pointerY);
      if (distance <= reach) [best, reach] = [item, distance];
    }
    return best;
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button) return;
    this.pressed = { at: this.place(event), item: this.nearest(event), gesture: newId() };
    this.chart.box.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  move(event) {
    const { chart, pressed } = this;
    const [at, { spec, plot }] = [this.place(event), chart];
    if (!pressed) {
      const item = this.nearest(event);
      const otherwise = spec.brush ? "range" : null;
      put(chart.box, { "data-pointer": item !== null && plot.usable ? "point" : otherwise });
      chart.board.point(item === null ? null : { item, chart });
      return;
    }
    pressed.moved ||= Math.hypot(at[0] - pressed.at[0], at[1] - pressed.at[1]) > DRAG_PIXELS;
    if (pressed.moved && this.dragged !== null) this.sendDrag(this.dragged, chart.share(at), pressed.gesture);
    else if (pressed.moved && spec.brush) {
      const [from, width] = [Math.min(at[0], pressed.at[0]), Math.abs(at[0] - pressed.at[0])];
      put(chart.band, {
        style: `display:block;left:${from}px;width:${width}px;top:${plot.top}px;height:${plot.height}px`,
      });
    }
  }

  /** @param {PointerEvent | null} event */
  release(event) {
    const { chart, pressed, dragged } = this;
    this.pressed = null;
    put(chart.band, { style: null });
    if (!pressed || !event || (pressed.moved && dragged !== null)) return;
    const at = this.place(event);
    if (chart.spec.brush && Math.abs(at[0] - pressed.at[0]) > 2 * DRAG_PIXELS) {
      this.sendBrush([chart.share(pressed.at)[0], chart.share(at)[0]].sort((a, b) => a - b));
    } else if (chart.spec.click && pressed.item !== null && (!pressed.moved || this.nearest(event) === pressed.item)) {
      chart.board.send(chart.spec.click, pressed.item);
      chart.board.point(null); // its tip would hide what the click did
    }
  }

  /**
   * Left and right go in order of x, and up and down in order of y. Returns whether the key was used.
   * @param {KeyboardEvent} event
   */
  key({ key, shiftKey }) {
    const { chart } = this;
    const { spec } = chart;
    const settled = chart.places(spec.marks.map((mark) => mark.data));
    const points = settled.map(({ item, x, y }) => ({ item, share: chart.share([x, y]) }));
    const here = points.find(({ item }) => item === this.current);
    if (!points.length) return false;
    if (key in ARROWS && shiftKey && spec.drag && here) {
      const nudged = here.share.map((share, axis) => share + NUDGE * ARROWS[key][axis]);
      this.sendDrag(here.item, nudged);
    } else if (key in ARROWS || key === "Home" || key === "End") {
      const [across, up] = ARROWS[key] ?? [key === "Home" ? 1 : -1, 0];
      const axis = across ? 0 : 1;
      points.sort((a, b) => (across + up) * (a.share[axis] - b.share[axis] || a.item - b.item));
      const next = key in ARROWS && here ? Math.min(points.indexOf(here) + 1, points.length - 1) : 0;
      this.visit(points[next].item);
    } else if ((key === "Enter" || key === " ") && !shiftKey && spec.click && here) {
      chart.board.send(spec.click, here.item);
    } else if ((key === "[" || key === "]") && spec.brush && here) {
      this.sendBrush(key === "[" ? [here.share[0] - 1e-5, 1] : [0, here.share[0] + 1e-5]);
    } else return false;
    return true;
  }

  /**
   * Moves the keyboard's focus to a point. In a crowd that is drawn as one path, its tip is read out instead.
   * @param {number} item
   */
  visit(item) {
    const { chart } = this;
    this.current = item;
    const element = [...chart.points.querySelectorAll("path")].find((path) => drawnAs.get(path)?.item === item);
    put(chart.tip, { role: element ? null : "status" });
    (element ?? chart.box).focus({ preventScroll: true });
    chart.board.point({ item, chart });
  }

  /**
   * @param {number} item
   * @param {number[]} shares
   * @param {string} [gesture]
   */
  sendDrag(item, shares, gesture) {
    const { spec, board } = this.chart;
    const [x, y] = shares.map((share) => Math.min(Math.max(share, 0.01), 0.99));
    board.send(spec.drag, { item, x: valueAt(spec.x, x), y: valueAt(spec.y, y), along: spec.along }, gesture);
  }

  /** @param {number[]} shares */
  sendBrush([from, to]) {
    const { spec, board } = this.chart;
    board.send(spec.brush, { from: valueAt(spec.x, from), to: valueAt(spec.x, to), along: spec.along });
  }
}

/**
 * @param {AxisSpec} axis
 * @param {number} share
 */
const valueAt = ({ low, high }, share) => low + share * (high - low);
