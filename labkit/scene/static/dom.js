// Updating elements in place. Nothing is rebuilt on a click, and text is only ever set as text.

const SVG = "http://www.w3.org/2000/svg";
/** @type {WeakMap<Element, Attributes>} */
const lastPut = new WeakMap();

/**
 * A tag such as "svg:path" makes an SVG element, which has all that is used here of an HTML one.
 * @param {string} tag
 * @param {string} [className]
 * @param {Element} [parent]
 */
export function make(tag, className, parent) {
  const element = tag.startsWith("svg:") ? document.createElementNS(SVG, tag.slice(4)) : document.createElement(tag);
  if (className) element.setAttribute("class", className);
  parent?.append(element);
  return /** @type {HTMLElement} */ (element);
}

/**
 * Sets the attributes that changed. `text` is the content, and null removes an attribute.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function put(element, attributes) {
  const last = lastPut.get(element) ?? {};
  lastPut.set(element, last);
  for (const name in attributes) {
    const value = attributes[name];
    if (last[name] === value) continue;
    last[name] = value;
    if (name === "text") element.textContent = String(value ?? "");
    else if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * Gives `parent` one child for each item, reusing those that it has.
 * @template T
 * @param {Element} parent
 * @param {ArrayLike<T>} items
 * @param {string | ((item: T) => string)} tag
 * @param {(child: HTMLElement, item: T, index: number) => void} update
 */
export function each(parent, items, tag, update) {
  while (parent.children.length > items.length) parent.lastChild?.remove();
  let child = /** @type {HTMLElement | null} */ (parent.firstElementChild);
  for (let index = 0; index < items.length; index++) {
    const wanted = typeof tag === "function" ? tag(items[index]) : tag;
    if (child && typeof tag === "function" && child.localName !== wanted) {
      const fresh = make(wanted);
      child.replaceWith(fresh);
      child = fresh;
    }
    child ??= make(wanted, "", parent);
    update(child, items[index], index);
    child = /** @type {HTMLElement | null} */ (child.nextElementSibling);
  }
}

/** @param {string} [tone] */
export const toneClass = (tone) => (tone ? `lk-${tone}` : "");

/** @param {number} pixels */
export const round = (pixels) => Math.round(pixels * 10) / 10;

export const newId = () => Math.random().toString(36).slice(2);
