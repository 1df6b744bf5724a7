// Tables, strips of chips, and notes.

/** @import { Board } from "./board.js" */
import { each, make, put, round, toneClass } from "./dom.js";

/** @param {number} share */
const percent = (share) => `${round(100 * share)}%`;

/**
 * @param {HTMLElement} button
 * @param {CellSpec} cell
 * @param {Board} board
 */
function drawButton(button, { text, tone, name, action }, board) {
  put(button, { type: "button", text, class: toneClass(tone), "aria-label": name ?? null, title: name ?? text });
  button.onpointerenter = button.onfocus = () => board.intend(action ?? null);
  button.onpointerleave = button.onblur = () => board.intend(null);
  button.onclick = () => {
    board.pressed = button.closest(".lk-chips");
    if (action) board.send(...action);
  };
}

/**
 * @param {Element} element
 * @param {GaugeSpec} gauge
 */
function drawGauge(element, { spans, rules, dot, large }) {
  put(element, { class: large ? "lk-gauge lk-large" : "lk-gauge" });
  // The spans come first, so that they keep their elements, and glide, when other parts come or go.
  const parts = [
    ...spans.map(([from, to, style]) => ({
      class: `lk-gauge-${style}`,
      style: `left:${percent(from)};width:${percent(to - from)}`,
    })),
    ...rules.map((at) => ({ class: "lk-gauge-rule", style: `left:${percent(at)}` })),
    ...(dot === null ? [] : [{ class: "lk-gauge-dot", style: `left:${percent(dot)}` }]),
  ];
  each(element, parts, "i", put);
}

/**
 * The attributes that put a group's symbol, in its colour, before a cell's text.
 * @param {CellSpec} cell
 * @param {string | null} style for a cell without one
 */
const symbolOf = ({ symbol }, style) => ({
  "data-symbol": symbol?.[0] ?? null,
  style: symbol ? `--symbol:var(--lk-${symbol[1]})` : style,
});

const MOST_PADDING = 3; // digits. More would crowd a narrow table

/**
 * How many digits follow the decimal point, if the cell ends in one such number.
 * @param {string | CellSpec | undefined} cell
 */
function decimalsOf(cell) {
  const text = typeof cell === "string" ? cell : (cell?.text ?? "");
  if (/^−?\d+$/.test(text)) return -0.5; // a whole number lacks the point too, which is half as wide as a digit
  return /^\D*\d+\.(\d+)$/.exec(text)?.[1].length ?? null;
}

/**
 * On a phone each row is a grid, 100 wide. A cell goes on the line of the first of its columns that is shown.
 * @param {TableSpec["phone"]} columns
 * @param {number} first
 * @param {number} span
 */
function phonePlace(columns, first, span) {
  const [line] = columns.slice(first, first + span).find(([each]) => each) ?? [0];
  /** @param {number} column */
  const edge = (column) =>
    1 + Math.round(100 * columns.slice(0, column).reduce((sum, [each, part]) => (each === line ? sum + part : sum), 0));
  return line ? `--place:${line}/${edge(first)}/auto/${edge(first + span)}` : "--shown:none";
}

/** @param {string | CellSpec | undefined} cell */
const isGauge = (cell) => typeof cell === "object" && Boolean(cell.gauge);

/**
 * Where two headings each stand over several columns: those of the second that share its line on a phone.
 * @param {TableSpec} spec
 */
function secondGroup({ head, phone }) {
  const groups = [];
  let first = 0;
  for (const cell of head[0] ?? []) {
    const span = typeof cell === "string" ? 1 : (cell.span ?? 1);
    if (span > 1) groups.push(Array.from({ length: span }, (_, place) => first + place));
    first += span;
  }
  return (groups[1] ?? []).filter((column, _, [leading]) => phone[column][0] === phone[leading][0]);
}

export class Table {
  /** @type {number | null} */
  chosen = null;
  /** @type {number[]} the most that each column has, so that its decimal points can line up */
  decimals = [];
  /** @type {number[]} */
  secondGroup = [];

  /**
   * @param {Element} element
   * @param {Board} board
   */
  constructor(element, board) {
    this.board = board;
    this.scroller = make("div", "lk-scroller", element);
    this.table = make("table", "", this.scroller);
    this.columns = make("colgroup", "", this.table);
    this.head = make("thead", "", this.table);
    this.body = make("tbody", "", this.table);
  }

  /** @param {TableSpec} spec */
  update(spec) {
    const total = spec.columns.reduce((sum, [, share]) => sum + share, 0);
    // Rows spread out where there is room.
    const height = `--roomy:${1.5 * spec.head.length + 2 * spec.rows.length}em`;
    const folded = spec.phone.some(([line]) => line !== 1) ? "lk-folded" : "";
    put(this.table, { class: `${spec.wrap ? "lk-wrap" : ""} ${folded}`, style: height });
    each(this.columns, spec.columns, "col", (column, [, share]) =>
      put(column, { style: `width:${percent(share / total)}` }),
    );
    this.decimals = spec.columns.map((_, column) =>
      Math.max(-1, ...spec.rows.map((row) => decimalsOf(row[column]) ?? -1)),
    );
    this.secondGroup = secondGroup(spec);
    each(this.head, spec.head, "tr", (row, cells) => this.drawRow(row, cells, spec, true));
    each(this.body, spec.rows, "tr", (row, cells, index) => {
      put(row, { class: index === spec.chosen ? "lk-chosen" : "" });
      this.drawRow(row, cells, spec, false);
    });
    if (spec.chosen !== this.chosen && spec.rows.length > 5) requestAnimationFrame(() => this.reveal());
    this.chosen = spec.chosen;
  }

  /**
   * @param {Element} row
   * @param {(string | CellSpec)[]} given
   * @param {TableSpec} spec
   * @param {boolean} inHead
   */
  drawRow(row, given, spec, inHead) {
    let column = 0;
    const cells = given.map((cell) => /** @type {CellSpec} */ (typeof cell === "string" ? { text: cell } : cell));
    const tag = (/** @type {CellSpec} */ cell) => (inHead && cell.text ? "th" : "td");
    each(row, cells, tag, (element, cell) => {
      const { span = 1, shade = 0, text = "" } = cell;
      let align = spec.columns[column][0] === ">" ? "lk-right" : "";
      if (span > 1) align = inHead ? "lk-centre" : "";
      let style = phonePlace(spec.phone, column, span);
      if (isGauge(spec.rows[0]?.[column])) align += " lk-gauged";
      else if (this.secondGroup.includes(column)) align += " lk-second-group";
      if (shade) style += `;--shade:${percent(0.4 * Math.abs(shade))};--hue:var(--lk-group${shade < 0 ? 1 : 0})`;
      put(element, { class: `${align} ${toneClass(cell.tone)}${shade ? " lk-shaded" : ""}`, colspan: span, style });
      each(element, [cell], contentTag, (content) => {
        if (cell.action) drawButton(content, cell, this.board);
        else if (cell.gauge) drawGauge(content, cell.gauge);
        else {
          const own = inHead || !align.includes("lk-right") ? null : decimalsOf(cell);
          const short = own === null ? 0 : Math.min(this.decimals[column] - own, MOST_PADDING);
          put(content, {
            text,
            class: cell.name ? "lk-explained" : null,
            title: cell.name ?? (text.length > 9 ? text : null),
            ...symbolOf(cell, short > 0 ? `padding-right:${short}ch` : null),
          });
        }
      });
      column += span;
    });
  }

  /** Scrolls the table, but not the notebook, to the chosen row. */
  reveal() {
    const [row, { scroller }] = [this.body.children[this.chosen ?? -1], this];
    if (!(row instanceof HTMLElement)) return;
    const highest = row.offsetTop - this.head.offsetHeight;
    const lowest = row.offsetTop + row.offsetHeight - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), highest);
  }
}

/** @param {CellSpec} cell */
function contentTag(cell) {
  if (cell.action) return "button";
  return cell.gauge ? "div" : "span";
}

export class Strip {
  length = Number.POSITIVE_INFINITY;

  /**
   * @param {Element} element
   * @param {Board} board
   */
  constructor(element, board) {
    this.board = board;
    this.chips = make("div", "lk-chips", element);
  }

  /** @param {StripSpec} spec */
  update(spec) {
    put(this.chips, { class: spec.wrap ? "lk-chips lk-several-lines" : "lk-chips" });
    each(this.chips, spec.cells, contentTag, (chip, cell) => {
      if (cell.action) drawButton(chip, cell, this.board);
      else put(chip, { text: cell.text, class: toneClass(cell.tone), ...symbolOf(cell, null) });
    });
    const grew = spec.cells.length > this.length;
    this.length = spec.cells.length;
    if (grew && this.length > 4) requestAnimationFrame(() => this.chips.scrollTo(this.chips.scrollWidth, 0));
  }
}

export class Note {
  /** @param {Element} element */
  constructor(element) {
    this.text = make("div", "", element);
  }

  /** @param {NoteSpec} spec */
  update(spec) {
    put(this.text, { text: spec.text, class: `lk-text ${toneClass(spec.tone)}` });
  }
}
