// Points, lines and bars as SVG. Each mark's `data` is a list of arrays, with positions from 0 to 1.

import { each, make, put, round, toneClass } from "./dom.js";

export const DROPPED = 2;
const STATUS_CLASSES = ["", " lk-flagged", " lk-dropped"];
const STATUS_WORDS = ["", ", marked", ", dropped"];
export const MOST_ELEMENTS = 700; // beyond this, points that look alike share one path, and do not glide
// Corners and turn of each group's polygon. The first group is a circle.
const POLYGONS = [null, [3, 0], [4, 0.5], [4, 0], [3, 0.5], [5, 0], [3, 0.75], [6, 0]];

/**
 * How each point's element was last drawn.
 * @type {WeakMap<Element, {left: number, top: number, path: string, style: string, name: string | null, item: number}>}
 */
export const drawnAs = new WeakMap();

/**
 * A symbol as a path that is relative to its centre.
 * @param {number} group
 * @param {number} status
 * @param {number} radius
 */
function symbol(group, status, radius) {
  const [r, polygon] = [round(radius), POLYGONS[group]];
  if (status === DROPPED) return `m${-r} ${-r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;
  if (!polygon) return `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  const [corners, turn] = polygon;
  const reach = radius * (corners === 3 ? 1.35 : 1.18);
  let [path, x, y] = ["", 0, 0];
  for (let corner = 0; corner < corners; corner++) {
    const angle = (2 * Math.PI * (corner + turn)) / corners;
    const [nextX, nextY] = [reach * Math.sin(angle), -reach * Math.cos(angle)];
    path += `${corner ? "l" : "m"}${round(nextX - x)} ${round(nextY - y)}`;
    [x, y] = [nextX, nextY];
  }
  return `${path}z`;
}

/** @type {Record<MarkSpec["kind"], (layer: Element, mark: MarkSpec, data: Arrays, plot: Plot) => void>} */
export const DRAW = {
  points(layer, mark, [x, y, items, groups, statuses], { width, height, em, names, usable }) {
    /** @type {{path: string, style: string, shared: string}[]} */
    const looks = [];
    /** @param {number} i */
    const lookOf = (i) => {
      const size = statuses[i] === DROPPED ? Math.max(mark.size, 0.7) : mark.size;
      looks[groups[i] * 3 + statuses[i]] ??= {
        path: symbol(groups[i], statuses[i], 0.34 * em * size),
        style: `lk-point lk-group${groups[i]}${STATUS_CLASSES[statuses[i]]}`,
        shared: "",
      };
      return looks[groups[i] * 3 + statuses[i]];
    };
    if (x.length > MOST_ELEMENTS) {
      for (let i = 0; i < x.length; i++) {
        const look = lookOf(i);
        if (x[i] + y[i] < 1e6)
          look.shared += `M${Math.round(x[i] * width)} ${Math.round((1 - y[i]) * height)}${look.path}`;
      }
      each(layer, looks.filter(Boolean), "svg:path", (path, look) => {
        put(path, { d: look.shared, class: `${look.style} lk-crowd` });
        put(path, { "data-case": null, role: null, tabindex: null, "aria-label": null });
        drawnAs.delete(path);
      });
      return;
    }
    each(layer, x, "svg:path", (element, _, i) => {
      const [left, top, { path, style }] = [round(x[i] * width), round((1 - y[i]) * height), lookOf(i)];
      const [name, at] = [names[items[i]] ?? null, drawnAs.get(element)];
      const still = at?.left === left && at.top === top;
      if (still && at.path === path && at.style === style && at.name === name) return;
      drawnAs.set(element, { left, top, path, style, name, item: items[i] });
      put(element, { d: x[i] + y[i] < 1e6 ? `M${left} ${top}${path}` : "", class: style, "data-case": name });
      if (name === null) put(element, { role: null, tabindex: null, "aria-label": null });
      else {
        const label = name + STATUS_WORDS[statuses[i]];
        put(element, { role: usable ? "button" : "img", tabindex: usable ? -1 : null, "aria-label": label });
      }
    });
  },

  line(layer, mark, [x, y], { width, height, em }) {
    let [d, pen] = ["", "M"];
    for (let i = 0; i < x.length; i++) {
      const drawable = Math.abs(x[i]) + Math.abs(y[i]) < 1e6;
      if (drawable) d += `${pen}${round(x[i] * width)} ${round((1 - y[i]) * height)}`;
      pen = drawable ? "L" : "M";
    }
    const style = `${mark.filled ? "lk-area" : "lk-line"} ${toneClass(mark.tone)}${mark.dashed ? " lk-dashed" : ""}`;
    each(layer, [d], "svg:path", (path) =>
      put(path, { d, class: style, "stroke-width": round((mark.width * em) / 13) }),
    );
  },

  bars(layer, mark, [left, bottom, right, top], { width, height }) {
    let d = "";
    for (let i = 0; i < left.length; i++) {
      if (Number.isNaN(left[i] + bottom[i] + right[i] + top[i])) continue;
      const [x0, x1] = [round(left[i] * width), round(right[i] * width)];
      d += `M${x0} ${round((1 - bottom[i]) * height)}H${x1}V${round((1 - top[i]) * height)}H${x0}z`;
    }
    each(layer, [d], "svg:path", (path) => put(path, { d, class: `lk-bars ${toneClass(mark.tone)}` }));
  },
};

/**
 * @param {Float32Array} numbers
 * @param {Packed} packed
 */
export const unpack = (numbers, [start, length, arrays]) =>
  Array.from({ length: arrays }, (_, i) => numbers.subarray(start + i * length, start + (i + 1) * length));

/** How many of a mark's arrays are positions, and so can glide. */
const MOVING_ARRAYS = { points: 2, line: 2, bars: 4 };

/**
 * @param {Arrays} from
 * @param {MarkSpec} mark
 * @param {number} share of the way
 */
export function between(from, { kind, data }, share) {
  return data.map((target, index) =>
    index < MOVING_ARRAYS[kind]
      ? target.map((end, i) => (Number.isNaN(from[index][i]) ? end : from[index][i] + (end - from[index][i]) * share))
      : target,
  );
}

/**
 * A legend's entry.
 * @param {Element} element
 * @param {KeySpec} key
 */
export function drawKey(element, key) {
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
  put(element.children[0].children[0], { d, class: `${style} ${toneClass(key.tone)}`, "stroke-width": 1.7 });
  put(element.children[1], { text: key.text });
}
