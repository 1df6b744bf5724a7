// A view's recorded frames, as `frames.py` writes them. A chunk is loaded when one of its frames or parts is needed.

import { make, put } from "./dom.js";

/** @type {Map<string, (text: string) => void>} */
const awaited = new Map();
// A page that is opened from a folder may not fetch a file, but it may run one as a script.
Object.assign(globalThis, {
  labkitChunk: (/** @type {number} */ view, /** @type {number} */ place, /** @type {string} */ text) =>
    awaited.get(`${view}-${place}`)?.(text),
});

/** @param {string} text */
function inflate(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

export class Recorded {
  /** @type {Map<number, Promise<{frames: StoredFrame[], parts: any[]}>>} */
  chunks = new Map();

  /**
   * @param {StoredView} view
   * @param {number} number of the view, in its page
   * @param {string} folder
   */
  constructor(view, number, folder) {
    this.view = view;
    this.number = number;
    this.folder = folder;
  }

  /** @param {number} place */
  chunk(place) {
    const known = this.chunks.get(place);
    if (known) return known;
    const loading = this.text(place).then(inflate);
    this.chunks.set(place, loading);
    loading.catch(() => this.chunks.delete(place)); // so that the next click tries again
    return loading;
  }

  /**
   * @param {number} place
   * @returns {Promise<string>}
   */
  text(place) {
    const name = `${this.number}-${place}`;
    return new Promise((resolve, reject) => {
      if (place < this.view.chunks.length) return resolve(this.view.chunks[place]);
      awaited.set(name, resolve);
      const script = make("script");
      script.onload = script.onerror = () => {
        script.remove();
        reject(new Error(`${name} did not arrive`)); // too late to matter, if it did
      };
      document.head.append(put(script, { src: `${this.folder}/${name}.js` }));
    });
  }

  /**
   * @param {"frames" | "parts"} kind
   * @param {number} number
   */
  async stored(kind, number) {
    const column = kind === "frames" ? 0 : 1;
    const place = this.view.index.findLastIndex((firsts) => firsts[column] <= number);
    return (await this.chunk(place))[kind][number - this.view.index[place][column]];
  }

  /**
   * A frame with all its parts, in the form that the board and the controls draw.
   * @param {number} number
   * @returns {Promise<WholeFrame>}
   */
  async frame(number) {
    /** @type {StoredFrame} */
    const frame = await this.stored("frames", number);
    /** @param {(number | null)[]} numbers */
    const parts = (numbers) => Promise.all(numbers.map((each) => (each === null ? null : this.stored("parts", each))));
    const [[hint, names, details], controls, ...panels] = await Promise.all(
      [[frame.hint, frame.names, frame.details], frame.controls, ...frame.rows.map(([, each]) => each)].map(parts),
    );
    /** @type {number[]} */
    const numbers = [];
    /**
     * @param {(number | null)[][]} arrays
     * @param {number} scaled how many of them are positions
     * @returns {Packed}
     */
    const pack = (arrays, scaled) => {
      const start = numbers.length;
      for (const [index, array] of arrays.entries()) {
        for (const value of array) numbers.push((value ?? Number.NaN) / (index < scaled ? this.view.grain : 1));
      }
      return [start, arrays[0].length, arrays.length];
    };
    /** @param {any} mark */
    const packed = (mark) => ({ ...mark, packed: pack(mark.arrays, mark.kind === "bars" ? 4 : 2) });
    const rows = frame.rows.map(([height], row) => ({
      height,
      panels: panels[row].map((panel) => ({ ...panel, marks: panel.marks?.map(packed) })),
    }));
    const tips = details ? { labels: details.labels, packed: pack(details.columns, 0) } : undefined;
    /** @type {SceneSpec} */
    const scene = { rows, details: tips, status: [hint, "muted"] };
    return { ...frame, number, names, controls, scene, numbers: Float32Array.from(numbers), token: "" };
  }
}
