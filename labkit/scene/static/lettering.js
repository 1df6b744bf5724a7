// Makes a chart's words fit: ticks, axis titles and labels. Measuring on a canvas forces no layout.

// Font sizes, in ems. board.css has the same.
export const TICK_SIZE = 0.85;
export const TITLE_SIZE = 0.92;
const LABEL_SIZE = 0.88;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/**
 * @param {string} family
 * @param {number} em in pixels
 * @returns {Measure}
 */
export function measurer(family, em) {
  return (text, size) => {
    ruler.font = `${size * em}px ${family}`;
    return ruler.measureText(text).width;
  };
}

/**
 * @param {string} text
 * @param {number} room in pixels
 * @param {(text: string) => number} widthOf
 */
export function shortened(text, room, widthOf) {
  if (widthOf(text) <= room) return text;
  let letters = text.length - 1;
  while (letters > 1 && widthOf(`${text.slice(0, letters)}…`) > room) letters--;
  return `${text.slice(0, letters)}…`;
}

/**
 * Every second or third tick, where all would overlap. Names are shortened instead.
 * @param {AxisSpec["ticks"]} ticks
 * @param {number} length
 * @param {(text: string) => number} room that a text takes along the axis
 * @returns {AxisSpec["ticks"]}
 */
export function thinned(ticks, length, room) {
  if (ticks.length < 2) return ticks;
  const gap = (Math.abs(ticks[ticks.length - 1][0] - ticks[0][0]) * length) / (ticks.length - 1);
  if (ticks.some(([, text]) => !/^[−\d]/.test(text)))
    return room("") === room("m") ? ticks : ticks.map(([at, text]) => [at, shortened(text, gap, room)]);
  const every = Math.ceil(Math.max(...ticks.map(([, text]) => room(text))) / gap);
  return ticks.filter((_, index) => index % every === 0);
}

/**
 * The middle of each label's baseline, in pixels. Labels are placed for a chart of the usual size. In a smaller one,
 * those that no longer fit are left out.
 * @param {ChartSpec["labels"]} labels
 * @param {Plot} plot
 */
export function placedApart(labels, { width, height, em, measure }) {
  /** @type {{x: number, y: number, half: number, text: string, tone: string}[]} */
  const placed = [];
  for (const { side, lift, text, tone, ...at } of labels) {
    const half = measure(text, LABEL_SIZE) / 2;
    const wanted = at.x * width + side * (half + 0.5 * em);
    const x = Math.min(Math.max(wanted, half - 0.3 * em), width + 0.6 * em - half);
    const y = (1 - at.y) * height + (0.3 - (side ? 0.6 : 0.95) * lift) * em;
    const hidesItsPoint = side && Math.abs(x - wanted) > 0.5 * em;
    const isClear = placed.every(
      (other) => Math.abs(other.x - x) > other.half + half + 0.2 * em || Math.abs(other.y - y) > 0.9 * em,
    );
    if (isClear && !hidesItsPoint) placed.push({ x, y, half, text, tone });
  }
  return placed;
}
