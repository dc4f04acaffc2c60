"use strict";
// Names reach the page only as text nodes and attribute values, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);
const slices = new Map(data.slices.map((slice, index) => [slice.name, { ...slice, index }]));
const state = { pod: data.pods.length > 4 ? null : data.pods[0], slice: null, switch: 0 };
const MOST_ROWS = 300;
const SVG = find("#blank").namespaceURI;
const GROUPS = {
  used: ["in tori", "partly used"],
  free: ["free", "spare"],
  bad: ["failed", "degraded"],
  closed: ["installing", "cordoned", "draining", "held"],
};

function make(tag, attributes = {}, ...children) {
  const isSvg = ["svg", "g", "path", "rect", "text", "title"].includes(tag);
  const node = isSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "click") node.addEventListener("click", value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const colour = (name) => (slices.has(name) ? `hsl(${(slices.get(name).index * 137.5 + 205) % 360} 65% 84%)` : "white");

const short = (cube) => (cube === null ? "lost" : cube.length > 8 ? `…${cube.slice(-7)}` : cube);

function tile(lines, names, classes, title) {
  const attributes = { class: `tile ${classes}`, title, "data-slices": JSON.stringify(names) };
  if (names.length && !classes.includes("failed")) attributes.style = `background: ${colour(names[0])}`;
  // A cube with several small slices steps through them.
  attributes.click = () => pickSlice(names[names.indexOf(state.slice?.name) + 1]);
  return make("button", attributes, ...lines.map((line) => make("span", {}, line)));
}

function drawOverview() {
  find("#overview").hidden = data.pods.length < 2;
  find("#pods").replaceChildren(...data.pods.map((pod) => {
    const bars = Object.entries(GROUPS).map(([group, uses]) => {
      const count = pod.cubes.filter((cube) => uses.includes(cube[1])).length;
      return make("span", { class: group, style: `flex: ${count}` });
    });
    const hurt = pod.down.length || data.slices.some((s) => s.pod === pod.name && s.state !== "ok");
    const attributes = { class: `tile ${hurt ? "faulty" : ""}`, title: pod.name, click: () => pickPod(pod) };
    return make("button", attributes, make("span", {}, pod.name), make("span", { class: "bar" }, ...bars));
  }));
}

function drawPod() {
  const pod = state.pod;
  find("#pod").hidden = !pod;
  find("#switch").hidden = !pod?.switches.length;
  [...find("#pods").children].forEach((node, at) => node.classList.toggle("current", data.pods[at] === pod));
  if (!pod) return;
  find("#pod h2").textContent = `Pod ${pod.name} (${pod.generation}, ${pod.cubes.length} cubes)`;
  find("#pod .hint").textContent = (pod.down.length ? `Switches down: ${pod.down.join(", ")}. ` : "")
    + "A red edge marks a failed part; hover to see which. Pick a slice to mark it everywhere.";
  find("#cubes").replaceChildren(...pod.cubes.map(([name, use, names, faults]) => {
    const tenant = names.length > 1 ? `${names.length} slices` : names[0];
    const label = use === "failed" && names.length ? `failed +${names.length}` : tenant ?? use;
    const style = GROUPS.closed.includes(use) ? "closed" : GROUPS.bad.includes(use) ? use : faults.length ? "faulty" : "";
    return tile([name, label], names, style, [`${name}: ${use}`, ...names, ...faults].join("\n"));
  }));
  find("#switch select").replaceChildren(...pod.switches.map(([name, , removed, added], at) => {
    const pending = data.tables[removed].length + data.tables[added].length;
    const remark = pod.down.includes(name) ? " (down)" : pending ? ` (${pending} pending)` : "";
    return make("option", { value: at }, `${pod.name}/${name}${remark}`);
  }));
  find("#switch select").value = state.switch;
  if (pod.switches.length) drawSwitch();
}

function drawSwitch() {
  const [table, removed, added] = state.pod.switches[state.switch].slice(1).map((at) => data.tables[at]);
  const isNew = new Set(added.map(String));
  const circuit = ([north, south, name], sign, style) =>
    tile([`${sign}N${north} → S${south}`, name], slices.has(name) ? [name] : [], style, name);
  find("#switch .hint").textContent = `${table.length} circuits, north port to south port. `
    + `Pending, unless already applied: ${removed.length} to remove (−), then ${added.length} to add (+).`;
  find("#circuits").replaceChildren(
    ...removed.map((entry) => circuit(entry, "− ", "remove")),
    ...table.map((entry) => (isNew.has(String(entry)) ? circuit(entry, "+ ", "add") : circuit(entry, "", ""))),
  );
}

function drawSlices() {
  const wanted = find("#search").value.trim().toLowerCase();
  const matching = [...slices.values()].filter((slice) =>
    (wanted ? slice.name.toLowerCase().includes(wanted) : !state.pod || slice.pod === state.pod.name));
  matching.sort((a, b) => (a.state === "ok") - (b.state === "ok"));
  const shown = matching.length > MOST_ROWS ? `, the first ${MOST_ROWS} of ${matching.length}` : "";
  find("#slices h2").textContent = `Slices${state.pod && !wanted ? ` in ${state.pod.name}` : ""}${shown}`;
  find("#slices tbody").replaceChildren(...matching.slice(0, MOST_ROWS).map((slice) => make(
    "tr",
    { "data-slices": JSON.stringify([slice.name]), click: () => pickSlice(slice.name === state.slice?.name ? null : slice.name) },
    make("td", {}, make("button", { style: `background: ${colour(slice.name)}` }, slice.name)),
    make("td", {}, slice.pod),
    make("td", {}, slice.shape + (["regular", "mesh"].includes(slice.wiring) ? "" : ` ${slice.wiring}`)),
    make("td", { class: slice.state === "ok" ? "" : "unwell" }, slice.state),
    ...slice.figures.map((figure) => make("td", { class: "number" }, figure)),
  )));
}

// The cube grid seen along one axis: a row for each line of cubes, and its wrap link drawn back.
function axisFigure(slice, axis) {
  const [WIDTH, HEIGHT, STEP_X, STEP_Y, MARGIN] = [52, 20, 68, 34, 34];
  const [, sizeY, sizeZ] = slice.grid;
  const place = slice.cubes.map((_, at) => {
    const point = [Math.floor(at / sizeY / sizeZ), Math.floor(at / sizeZ) % sizeY, at % sizeZ];
    const [first, second] = [0, 1, 2].filter((other) => other !== axis);
    return { point, column: point[axis], row: point[first] * slice.grid[second] + point[second] };
  });
  const left = (at) => MARGIN + place[at].column * STEP_X;
  const middle = (at) => 14 + place[at].row * STEP_Y;
  let twisted = false;
  const links = slice.next[axis].map((to, from) => {
    const [x, y, endX, endY] = [left(from) + WIDTH, middle(from), left(to), middle(to)];
    const gone = slice.cubes[from] === null || slice.cubes[to] === null ? " gone" : "";
    if (place[to].column > place[from].column) return make("path", { d: `M${x} ${y}H${endX}`, class: gone });
    const lane = 8 + (place[to].row % 6) * 4;
    twisted ||= y !== endY;
    const d = `M${x} ${y}h8v${STEP_Y / 2 - 1}H${endX - (y === endY ? 8 : lane)}V${endY}H${endX}`;
    const title = make("title", {}, `${slice.cubes[from]} to ${slice.cubes[to]}`);
    const label = y === endY ? [] : [make("text", { x: x + 12, y, class: "to" }, `to ${short(slice.cubes[to])}`)];
    return make("g", {}, make("path", { d, class: (y === endY ? "wrap" : "twist") + gone }, title), ...label);
  });
  const cubes = slice.cubes.flatMap((name, at) => [
    make("rect", { x: left(at), y: middle(at) - HEIGHT / 2, width: WIDTH, height: HEIGHT, rx: 3, fill: colour(slice.name), class: name === null ? "lost" : "" }),
    make("text", { x: left(at) + WIDTH / 2, y: middle(at) + 1 },
      short(name), make("title", {}, `${name} at (${place[at].point})`)),
  ]);
  const size = { width: MARGIN + slice.grid[axis] * STEP_X + (twisted ? 64 : 0), height: (slice.cubes.length / slice.grid[axis]) * STEP_Y + 4 };
  const caption = make("figcaption", {}, `Along ${"xyz"[axis]}${twisted ? ", twisted" : ""}`);
  return make("figure", {}, caption, make("svg", size, ...links, ...cubes));
}

function drawSlice() {
  const slice = state.slice;
  find("#slice").hidden = !slice;
  if (!slice) return;
  find("#slice h2").textContent = `${slice.name}: ${slice.shape} ${slice.wiring}${slice.grid ? `, twist ${slice.twist}` : ""}`;
  const leftOut = slice.leftOut.length ? ` Circuits left out: ${slice.leftOut.join(", ")}.` : "";
  find("#slice .hint").textContent = slice.grid
    ? `Each line is 16 optical links. Blue wraps return to their own row; orange ones are twisted into another.${leftOut}`
    : slice.wiring === "synthesized" ? `It has no axes to draw: each switch has its own shift of the cubes. From x00 to z33: ${slice.twist}.${leftOut}`
    : slice.origin ? `A mesh inside ${slice.cubes[0]}, from chip ${slice.origin.join(".")}. It uses no circuit.` : "It has lost its block.";
  find("#axes").replaceChildren(...(slice.grid ? [0, 1, 2].map((axis) => axisFigure(slice, axis)) : []));
}

function highlight() {
  document.body.classList.toggle("has-pick", Boolean(state.slice));
  for (const node of document.querySelectorAll("[data-slices]")) {
    node.classList.toggle("picked", JSON.parse(node.dataset.slices).includes(state.slice?.name));
  }
}

function pickPod(pod, slice = null) {
  const moved = pod !== state.pod;
  Object.assign(state, { pod, slice });
  if (moved) {
    [drawPod, drawSlices].forEach((draw) => draw());
    find("#pod").scrollIntoView({ block: "nearest" });
  }
  drawSlice();
  highlight();
}

function pickSlice(name) {
  const slice = slices.get(name) ?? null;
  pickPod(slice ? data.pods.find((pod) => pod.name === slice.pod) : state.pod, slice);
}

find("#search").addEventListener("input", () => [drawSlices, highlight].forEach((draw) => draw()));
find("#switch select").addEventListener("change", (event) => {
  state.switch = Number(event.target.value);
  drawSwitch();
  highlight();
});
[drawOverview, drawPod, drawSlices].forEach((draw) => draw());
