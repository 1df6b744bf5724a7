// Points, lines and bars as SVG. Each mark's `data` is a list of arrays, with positions from 0 to 1.

const DROPPED = 2;
const STATUS_CLASSES = ["", " lk-flagged", " lk-dropped"];
const STATUS_WORDS = ["", ", marked", ", dropped"];
const MOST_ELEMENTS = 2500; // beyond this, points that look alike share one path
// Corners and turn of each group's polygon. The first group is a circle.
const POLYGONS = [null, [3, 0], [4, 0.5], [4, 0], [3, 0.5], [5, 0], [3, 0.75], [6, 0]];

/** A symbol as a path that is relative to its centre. */
function symbol(group, status, radius) {
  const r = round(radius);
  if (status === DROPPED) return `m${-r} ${-r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;
  if (!POLYGONS[group]) return `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  const [corners, turn] = POLYGONS[group];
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

const DRAW = {
  points(layer, mark, [x, y, items, groups, statuses], { width, height, em, names, usable }) {
    const looks = [];
    const lookOf = (i) =>
      (looks[groups[i] * 3 + statuses[i]] ??= {
        path: symbol(groups[i], statuses[i], 0.34 * em * (statuses[i] === DROPPED ? Math.max(mark.size, 0.7) : mark.size)),
        class: `lk-point lk-group${groups[i]}${STATUS_CLASSES[statuses[i]]}`,
        shared: "",
      });
    if (x.length > MOST_ELEMENTS) {
      for (let i = 0; i < x.length; i++) {
        if (x[i] + y[i] < 1e6) lookOf(i).shared += `M${Math.round(x[i] * width)} ${Math.round((1 - y[i]) * height)}${lookOf(i).path}`;
      }
      each(layer, looks.filter(Boolean), "svg:path", (path, look) => {
        put(path, { d: look.shared, class: `${look.class} lk-crowd`, "data-case": null, role: null, tabindex: null, "aria-label": null });
        path.labkitAt = null;
      });
      return;
    }
    // In a crowd, a move of under a pixel cannot be seen, and skipping it saves most of the repainting.
    const unseen = x.length > 300 ? 0.7 : 0;
    each(layer, x, "svg:path", (path, _, i) => {
      const [left, top, look, name] = [round(x[i] * width), round((1 - y[i]) * height), lookOf(i), names[items[i]] ?? null];
      const at = path.labkitAt;
      const still = at && Math.abs(at.left - left) <= unseen && Math.abs(at.top - top) <= unseen;
      if (still && at.path === look.path && at.class === look.class && at.name === name) return;
      path.labkitAt = { left, top, path: look.path, class: look.class, name, item: items[i] };
      put(path, { d: x[i] + y[i] < 1e6 ? `M${left} ${top}${look.path}` : "", class: look.class, "data-case": name });
      if (at?.name === name && at.class === look.class) return;
      const [named, button] = [name !== null, name !== null && usable];
      put(path, { role: button ? "button" : named ? "img" : null, tabindex: button ? -1 : null, "aria-label": named ? name + STATUS_WORDS[statuses[i]] : null });
    });
  },

  line(layer, mark, [x, y], { width, height, em }) {
    let [d, pen] = ["", "M"];
    for (let i = 0; i < x.length; i++) {
      const drawable = Math.abs(x[i]) + Math.abs(y[i]) < 1e6;
      if (drawable) d += `${pen}${round(x[i] * width)} ${round((1 - y[i]) * height)}`;
      pen = drawable ? "L" : "M";
    }
    const style = `lk-line ${toneClass(mark.tone)}${mark.dashed ? " lk-dashed" : ""}`;
    each(layer, [d], "svg:path", (path) => put(path, { d, class: style, "stroke-width": round((mark.width * em) / 13) }));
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

/** How many of a mark's arrays are positions, and so can glide. */
const MOVING_ARRAYS = { points: 2, line: 2, bars: 4 };

function between(from, to, kind, share) {
  return to.map((target, index) =>
    index < MOVING_ARRAYS[kind]
      ? target.map((end, i) => (Number.isNaN(from[index][i]) ? end : from[index][i] + (end - from[index][i]) * share))
      : target,
  );
}
