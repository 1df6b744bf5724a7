// Updating elements in place. Nothing is rebuilt on a click, and text is only ever set as text.

const SVG = "http://www.w3.org/2000/svg";

function make(tag, className, parent) {
  const element = tag.startsWith("svg:") ? document.createElementNS(SVG, tag.slice(4)) : document.createElement(tag);
  if (className) element.setAttribute("class", className);
  parent?.append(element);
  return element;
}

/** Sets the attributes that changed. `text` is the content, and null removes an attribute. */
function put(element, attributes) {
  const last = (element.labkitLast ??= {});
  for (const name in attributes) {
    const value = attributes[name];
    if (last[name] === value) continue;
    last[name] = value;
    if (name === "text") element.textContent = value;
    else if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  return element;
}

/** Gives `parent` one child for each item, reusing those that it has. */
function each(parent, items, tag, update) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  let child = parent.firstElementChild;
  items.forEach((item, index) => {
    const wanted = typeof tag === "function" ? tag(item) : tag;
    if (child && child.labkitTag !== wanted) {
      const stale = child;
      stale.replaceWith((child = make(wanted)));
    }
    child ??= make(wanted, "", parent);
    child.labkitTag = wanted;
    update(child, item, index);
    child = child.nextElementSibling;
  });
}

const toneClass = (tone) => (tone ? `lk-${tone}` : "");
const round = (pixels) => Math.round(pixels * 10) / 10;
