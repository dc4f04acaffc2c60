// Making elements. Users' text reaches the page only as text nodes and attribute values.
const find = (selector) => document.querySelector(selector);
const SVG = find("#blank").namespaceURI;
const SVG_TAGS = new Set(["svg", "g", "path", "rect", "circle", "text"]);

function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value || value === 0) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

// Children may be nested in lists, and those that are empty or false are left out.
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const counted = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
const hint = (...children) => make("p", { class: "hint" }, children);
const aside = (text) => text && make("span", { class: "aside" }, text);
const tag = (text, tone = "") => make("span", { class: `tag ${tone}` }, text);
const between = (items, separator) => items.filter(Boolean).flatMap((item, at) => (at ? [separator, item] : [item]));
const facts = (pairs) => make("dl", {}, pairs.map(([name, value]) => value && [make("dt", {}, name), make("dd", {}, value)]));

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// Draws the first items into the list, and returns a button for the rest, if there are more.
function paged(list, items, draw, first) {
  const MORE = 300;
  let shown = 0;
  const button = make("button", { class: "more" });
  const show = (count) => {
    const nodes = items.slice(shown, shown + count).map(draw);
    list.append(...nodes);
    shown += nodes.length;
    button.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    return nodes[0];
  };
  button.addEventListener("click", () => {
    // The focus goes on to what is new, as the button may be about to go.
    const node = show(MORE);
    const target = node.matches("a") ? node : node.querySelector("a, summary") ?? node;
    if (target.tabIndex < 0) target.tabIndex = -1;
    target.focus();
    if (shown === items.length) button.remove();
  });
  show(first);
  return shown < items.length && button;
}

// A grid of links is one stop for Tab, and the arrow keys move within it.
function withArrowKeys(grid) {
  const stopAt = (link) => [...grid.children].forEach((other) => (other.tabIndex = other === link ? 0 : -1));
  stopAt(grid.firstChild);
  grid.addEventListener("focusin", (event) => stopAt(event.target));
  grid.addEventListener("keydown", (event) => {
    const links = [...grid.children];
    const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    links[links.indexOf(event.target) + step]?.focus();
  });
  return grid;
}
