// Using a chart from the keyboard. Tab reaches the plot, and the arrow keys then move among its points.

const STEP_KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const ARROWS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const NUDGE = 0.04; // of the plot's size

function keyHelp(spec) {
  const abilities = [
    "Arrow keys move among the points.",
    spec.click && "Enter chooses one.",
    spec.brush === "restrict" && "[ and ] end the range at one.",
    spec.drag && "Shift and an arrow key drags one.",
  ];
  return abilities.filter(Boolean).join(" ");
}

/** Left and right go in order of x, and up and down in order of y. Returns whether the key was used. */
function chartKey(chart, { key, shiftKey }) {
  const { spec, board } = chart;
  const points = [];
  chart.eachPoint((item, x, y) => points.push({ item, share: chart.share([x, y]) }), chart.spec.marks.map((mark) => mark.data));
  const here = points.find(({ item }) => item === chart.current);
  if (!points.length) return false;
  if (key in ARROWS && shiftKey && spec.drag && here) {
    const [x, y] = here.share.map((share, axis) => Math.min(Math.max(share + NUDGE * ARROWS[key][axis], 0.01), 0.99));
    board.send(spec.drag, { chart: spec.key, item: here.item, x, y }, { replacing: true });
  } else if (key in ARROWS || key === "Home" || key === "End") {
    const [across, up] = ARROWS[key] ?? [key === "Home" ? 1 : -1, 0];
    points.sort((a, b) => (across + up) * (a.share[+!across] - b.share[+!across] || a.item - b.item));
    chart.visit(points[key in ARROWS ? Math.min(points.indexOf(here) + 1, points.length - 1) : 0].item);
  } else if ((key === "Enter" || key === " ") && !shiftKey && spec.click && here) {
    board.send(spec.click, here.item);
  } else if ((key === "[" || key === "]") && spec.brush && here) {
    const [from, to] = key === "[" ? [here.share[0] - 1e-5, 1] : [0, here.share[0] + 1e-5];
    board.send(spec.brush, { chart: spec.key, from, to });
  } else return false;
  return true;
}
