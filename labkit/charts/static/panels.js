// Tables, strips of chips, and notes.

const asCell = (cell) => (typeof cell === "string" ? { text: cell } : cell);
const percent = (share) => `${round(100 * share)}%`;

function drawButton(button, cell, board) {
  put(button, { type: "button", text: cell.text, class: toneClass(cell.tone), "aria-label": cell.name ?? null, title: cell.name ?? cell.text });
  button.onclick = () => board.send(...cell.action);
}

function drawGauge(element, { spans, rules, dot }) {
  put(element, { class: "lk-gauge" });
  const parts = [
    ...rules.map((at) => ({ class: "lk-gauge-rule", style: `left:${percent(at)}` })),
    ...(dot === null ? [] : [{ class: "lk-gauge-dot", style: `left:${percent(dot)}` }]),
    ...spans.map(([from, to, style]) => ({ class: `lk-gauge-${style}`, style: `left:${percent(from)};width:${percent(to - from)}` })),
  ];
  each(element, parts, "i", put);
}

class Table {
  constructor(element, board) {
    this.board = board;
    this.scroller = make("div", "lk-scroller", element);
    this.table = make("table", "", this.scroller);
    [this.columns, this.head, this.body] = ["colgroup", "thead", "tbody"].map((tag) => make(tag, "", this.table));
  }

  update(spec) {
    const total = spec.columns.reduce((sum, [, share]) => sum + share, 0);
    // Rows spread out where there is room.
    const height = `height:min(100%,${1.5 * spec.head.length + 2 * spec.rows.length}em)`;
    put(this.table, { class: spec.wrap ? "lk-wrap" : "", style: height });
    each(this.columns, spec.columns, "col", (column, [, share]) => put(column, { style: `width:${percent(share / total)}` }));
    each(this.head, spec.head, "tr", (row, cells) => this.drawRow(row, cells, spec, true));
    each(this.body, spec.rows, "tr", (row, cells, index) => {
      put(row, { class: index === spec.chosen ? "lk-chosen" : "" });
      this.drawRow(row, cells, spec, false);
    });
    if (spec.chosen !== null && spec.chosen !== this.chosen && spec.rows.length > 5) requestAnimationFrame(() => this.reveal());
    this.chosen = spec.chosen;
  }

  drawRow(row, cells, spec, inHead) {
    let column = 0;
    const tag = (cell) => (inHead && cell.text ? "th" : "td");
    each(row, cells.map(asCell), tag, (element, cell) => {
      const span = cell.span ?? 1;
      const align = inHead && span > 1 ? "lk-centre" : spec.columns[column][0] === ">" && span === 1 ? "lk-right" : "";
      const shade = cell.shade ? `--shade:${percent(0.4 * Math.abs(cell.shade))};--hue:var(--lk-group${+(cell.shade < 0)})` : null;
      put(element, { class: `${align} ${toneClass(cell.tone)}`, colspan: span, style: shade });
      each(element, [cell], cell.action ? "button" : cell.gauge ? "div" : "span", (content) => {
        if (cell.action) drawButton(content, cell, this.board);
        else if (cell.gauge) drawGauge(content, cell.gauge);
        else put(content, { text: cell.text ?? "", title: cell.text?.length > 9 ? cell.text : null });
      });
      column += span;
    });
  }

  /** Scrolls the table, but not the notebook, to the chosen row. */
  reveal() {
    const [row, { scroller }] = [this.body.children[this.chosen], this];
    if (!row) return;
    const [highest, lowest] = [row.offsetTop - this.head.offsetHeight, row.offsetTop + row.offsetHeight - scroller.clientHeight];
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), highest);
  }
}

class Strip {
  constructor(element, board) {
    this.board = board;
    this.chips = make("div", "lk-chips", element);
  }

  update(spec) {
    put(this.chips, { class: spec.wrap ? "lk-chips lk-several-lines" : "lk-chips" });
    each(this.chips, spec.cells, (cell) => (cell.action ? "button" : "span"), (chip, cell) => {
      if (cell.action) drawButton(chip, cell, this.board);
      else put(chip, { text: cell.text, class: toneClass(cell.tone) });
    });
    const grew = spec.cells.length > this.length;
    this.length = spec.cells.length;
    if (grew && this.length > 4) requestAnimationFrame(() => (this.chips.scrollLeft = this.chips.scrollWidth));
  }
}

class Note {
  constructor(element) {
    this.text = make("div", "", element);
  }

  update(spec) {
    put(this.text, { text: spec.text, class: `lk-text ${toneClass(spec.tone)}` });
  }
}

const PANELS = { Chart, Table, Strip, Note };
