// A recorded view in a page. It only follows the actions that Python recorded, so it cannot show a wrong number.

import { Board } from "./board.js";
import { make, put } from "./dom.js";
import { drawControls } from "./page_controls.js";
import { inhabit } from "./shell.js";

const PLAY_MILLISECONDS = 2200;
const SLIDE_MILLISECONDS = 600; // moves of one slider that are closer together than this are one change, for Undo
const NEAR = 0.15; // of a plot. A drag snaps to a recorded one that is this close

/**
 * @param {string} label
 * @param {string} key
 * @param {boolean} enabled
 * @returns {ControlSpec}
 */
const tool = (label, key, enabled, style = "") => ({ kind: "Button", name: key, label, key, enabled, style });

export class PageView {
  /** @type {WholeFrame | null} */
  now = null;
  /** @type {Record<"/undo" | "/redo", number[]>} */
  history = { "/undo": [], "/redo": [] };
  gesture = { name: "", time: 0 };
  playing = 0;
  /** @type {Action | null} what the pointer or the focus is on */
  intended = null;

  /**
   * @param {HTMLElement} element
   * @param {import("./recorded.js").Recorded} recorded
   * @param {string} notebook its address, if there is one
   */
  constructor(element, recorded, notebook) {
    this.recorded = recorded;
    this.notebook = notebook;
    this.bars = make("div", "labkit-bars", element);
    this.board = new Board(make("div", "labkit-host", element), (action, value, gesture) =>
      this.queue(() => this.follow(this.keyOf(action, value), gesture)),
    );
    this.board.intend = (action) => this.preview(action);
    this.notice = put(make("div", "labkit-notice", element), { role: "alert" });
    inhabit(element, this.board);
    /** Each action waits for the one before, so that none is lost while a chunk loads. */
    this.settled = this.go(0);
    this.queue(() => this.resume());
  }

  get storedAs() {
    return `labkit-view ${location.pathname} ${this.recorded.number} ${this.recorded.view.edition}`;
  }

  /** Phones reload a tab unasked. It then goes on where it was, while a new tab starts as the lesson expects. */
  async resume() {
    let kept = null;
    try {
      kept = JSON.parse(sessionStorage.getItem(this.storedAs) ?? "null");
    } catch {} // a private window may refuse
    if (!kept) return;
    await this.go(kept.frame);
    this.history = kept.history;
    this.drawControls();
  }

  keep() {
    try {
      sessionStorage.setItem(this.storedAs, JSON.stringify({ frame: this.now?.number, history: this.history }));
    } catch {} // likewise
  }

  /** @param {() => unknown} work */
  queue(work) {
    this.settled = this.settled.then(work).then(
      () => this.keep(),
      () => this.refuse("Part of this page did not load, so nothing changed. Check your connection, and try again."),
    );
  }

  /**
   * @param {string} key
   * @param {string} [gesture]
   */
  async follow(key, gesture = "") {
    const { now, history } = this;
    if (!now || key === "/present") return;
    const wasPlaying = this.playing;
    clearTimeout(this.playing);
    this.playing = 0;
    if (key === "/play") return wasPlaying ? this.drawControls() : this.play();
    if (key === "/undo" || key === "/redo") {
      if (!history[key].length) return;
      await this.go(history[key][history[key].length - 1]);
      history[key].pop();
      history[key === "/undo" ? "/redo" : "/undo"].push(now.number);
      this.gesture.name = "";
      return this.drawControls();
    }
    const [next, said] = key === "/reset" ? [0, ""] : (now.leadsTo[key] ?? [null, ""]);
    if (next === null)
      return this.refuse("Nothing changed: that was not recorded. Undo or Reset opens other ways.", this.notebook);
    if (next < 0) return this.refuse(said);
    await this.go(next, said);
    if (next === now.number && key.startsWith('["clicker"')) this.board.end(JSON.parse(key)[1]);
    const isSlide = gesture.startsWith("slide");
    const isPause = isSlide && performance.now() - this.gesture.time > SLIDE_MILLISECONDS;
    if (next === now.number) return;
    if (!gesture || gesture !== this.gesture.name || isPause) history["/undo"].push(now.number);
    [history["/redo"], this.gesture] = [[], { name: gesture, time: performance.now() }];
    this.drawControls();
  }

  get playButton() {
    return this.now?.controls.flat().find(({ kind }) => kind === "Play");
  }

  async play() {
    const key = this.playButton?.key ?? "";
    const isRecorded = key in (this.now?.leadsTo ?? {});
    await this.follow(key);
    if (!isRecorded || this.playButton?.finished) return;
    this.playing = setTimeout(() => this.queue(() => this.play()), PLAY_MILLISECONDS);
    this.drawControls();
  }

  /**
   * @param {number} number
   * @param {string} [said]
   */
  async go(number, said) {
    const frame = await this.recorded.frame(number);
    [this.now, this.board.names] = [frame, frame.names];
    this.board.show(frame.scene, frame.numbers);
    if (said) this.board.say(said, "ink");
    this.board.end(0);
    this.notice.replaceChildren();
    this.board.preview(null, null);
    this.drawControls();
  }

  drawControls() {
    if (!this.now) return;
    const { history } = this;
    const [top, ...others] = this.now.controls;
    const tools = [
      tool("Undo", "/undo", history["/undo"].length > 0),
      tool("Redo", "/redo", history["/redo"].length > 0),
      tool("Reset", "/reset", true),
      ...(document.fullscreenEnabled ? [tool("Present", "/present", true, "present")] : []),
    ];
    /** @param {ControlSpec} control */
    const asShown = (control) =>
      control.kind === "Play" ? { ...control, key: "/play", label: this.playing ? "Pause" : control.label } : control;
    const rows = [[...top, ...tools], ...others].map((row) => row.map(asShown));
    drawControls(this.bars, rows, this.now.leadsTo, (key, gesture) => this.queue(() => this.follow(key, gesture)));
  }

  /**
   * @param {string} text
   * @param {string} [notebook]
   */
  refuse(text, notebook) {
    const line = put(make("div"), { text: `${text} ` });
    if (notebook) put(make("a", "", line), { href: notebook, download: "", text: "The notebook can do it." });
    this.notice.replaceChildren(line);
    this.drawControls(); // a menu goes back to what is shown
  }

  /**
   * A drag stands for the nearest one that was recorded.
   * @param {string} action
   * @param {any} value
   */
  keyOf(action, value) {
    const charts = this.now?.scene.rows.flatMap(({ panels }) => /** @type {ChartSpec[]} */ (panels)) ?? [];
    const chart = charts.find((each) => [each.drag, each.brush].includes(action) && each.along === value?.along);
    if (!chart) return JSON.stringify([action, value]);
    let [best, least] = ["", NEAR];
    for (const key of Object.keys(this.now?.leadsTo ?? {})) {
      const [name, other] = JSON.parse(key);
      if (name !== action || other.along !== value.along || other.item !== value.item) continue;
      const gaps = ["from", "to", "x", "y"].map((field) => {
        const { low, high } = field === "y" ? chart.y : chart.x;
        const [one, two] = [value, other].map((each) => Math.min(Math.max(each[field], low), high));
        return Math.abs(one - two) / (high - low) || 0;
      });
      if (Math.max(...gaps) < least) [best, least] = [key, Math.max(...gaps)];
    }
    return best;
  }

  /** @param {Action | null} action */
  async preview(action) {
    const { now } = this;
    this.intended = action;
    this.board.preview(null, null);
    const [next] = now?.leadsTo[JSON.stringify(action)] ?? [-1];
    const frame = next < 0 ? null : await this.recorded.frame(next).catch(() => null);
    if (frame && this.intended === action && this.now === now) this.board.preview(frame, action);
  }
}
