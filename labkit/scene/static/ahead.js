// Frames that are asked for before the click, so that the click can be painted without waiting for the kernel.
//
// Each is for one frame and one action. Whatever the user does, here or elsewhere on the page, ends them all. The next
// request then reaches the kernel after that deed, so the kernel can tell whether the frame is still the present one.

import { newId } from "./dom.js";

export class Ahead {
  /** @type {Map<string, Frame | null>} by action. Null says that there is none to be had */
  known = new Map();
  /** @type {{token: string, key: string} | null} one at a time, so that a real click waits for at most one */
  asked = null;
  /** @type {Action | null} what the pointer or the focus is on */
  intended = null;
  /** @type {Action[]} */
  likely = [];
  /** @type {number | null} the frame on screen, unless it is about to be replaced */
  frame = null;

  /**
   * @param {(request: {token: string, frame: number, action: Action}) => void} ask
   * @param {(frame: Frame | null, action: Action | null) => void} preview is given what the intended action would show
   */
  constructor(ask, preview) {
    this.ask = ask;
    this.preview = preview;
  }

  /** @param {number | null} frame */
  startOver(frame) {
    [this.frame, this.asked] = [frame, null];
    this.known.clear();
    this.intend(this.intended);
  }

  /** @param {Action | null} action */
  intend(action) {
    this.intended = action;
    this.preview(this.known.get(JSON.stringify(action)) ?? null, action);
    const next = [action, ...this.likely].find((each) => each && !this.known.has(JSON.stringify(each)));
    if (this.asked || !next || this.frame === null) return;
    this.asked = { token: newId(), key: JSON.stringify(next) };
    this.ask({ token: this.asked.token, frame: this.frame, action: next });
  }

  /**
   * @param {string} token
   * @param {Frame | null} frame
   */
  receive(token, frame) {
    if (token !== this.asked?.token) return;
    this.known.set(this.asked.key, frame);
    this.asked = null;
    this.intend(this.intended);
  }

  /**
   * The user has acted. Returns the frame for that, if it is here.
   * @param {Action | null} action
   */
  take(action) {
    const frame = this.known.get(JSON.stringify(action)) ?? null;
    this.startOver(null);
    return frame;
  }
}
