// Every pod, a square for each cube. Those with trouble come first, and say what it is.
const LOOKS = {
  failed: "failed chips",
  stalled: "its slice cannot run",
  degraded: "bad link",
  draining: "draining",
  closed: "cordoned, installing or held",
  used: "in use",
  free: "free",
};

// Each is its words and its tone.
function troublesOf(pod) {
  const said = (items, test, words, tone) => {
    const count = items.filter(test).length;
    return count && [words(count), tone];
  };
  const inCondition = (condition, tone) =>
    said(slicesIn(pod), (slice) => slice.condition === condition, (count) => `${counted(count, "slice")} ${condition}`, tone);
  const inState = (state) => said(pod.cubes, (cube) => cube.state === state, (count) => `${count} ${state}`, "warn");
  return [
    inCondition("down", "bad"),
    inCondition("broken", "bad"),
    inCondition("paused", "warn"),
    said(slicesIn(pod), mustRestart, (count) => `${count} to restart`, "bad"),
    said(Object.keys(pod.down), Boolean, (count) => `${counted(count, "switch", "switches")} down`, "bad"),
    said(pod.cubes, hasFailed, (count) => counted(count, "faulty cube"), "bad"),
    inCondition("at risk", "warn"),
    inCondition("degraded", "warn"),
    said(pod.cubes, (cube) => cube.badLinks, (count) => `${count} with a bad link`, "warn"),
    inState("draining"),
    inState("cordoned"),
  ].filter(Boolean);
}

// One path for each look, as an element for each cube would be 16,384 of them.
function miniMap(pod) {
  const COLUMNS = 16;
  const squares = grouped(pod.cubes.keys(), (at) => lookOf(pod.cubes[at]));
  const square = (at) => `M${(at % COLUMNS) * 10 + 1} ${Math.floor(at / COLUMNS) * 10 + 1}h8v8h-8z`;
  const box = `0 0 ${COLUMNS * 10} ${Math.ceil(pod.cubes.length / COLUMNS) * 10}`;
  return make("svg", { viewBox: box, "aria-hidden": "true" },
    [...squares].map(([look, places]) => make("path", { class: look, d: places.map(square).join("") })));
}

function podTile([pod, troubles]) {
  const tone = troubles.some(([, its]) => its === "bad") ? "bad" : troubles.length ? "warn" : "";
  return make("a", { class: `tile ${tone}`, href: linkTo({ pod: pod.name }), "data-pod": pod.name },
    make("span", { class: "name" }, pod.name),
    miniMap(pod),
    troubles.map(([text, its]) => make("span", { class: `said ${its}` }, text)));
}

function drawOverview() {
  const stalled = ([pod]) => slicesIn(pod).filter((slice) => !runs(slice)).length;
  const all = data.pods.map((pod) => [pod, troublesOf(pod)]).sort((a, b) => stalled(b) - stalled(a));
  const group = (members, title, first) => {
    const grid = make("div", { class: "pods" });
    const more = paged(grid, members, podTile, first);
    return members.length && [make("h3", {}, `${counted(members.length, "pod")} ${title}`), withArrowKeys(grid), more];
  };
  fill(find("#overview > div"),
    make("p", { class: "hint key" }, Object.entries(LOOKS).map(([look, text]) => make("span", {}, make("i", { class: look }), text))),
    group(all.filter(([, troubles]) => troubles.length), "with trouble", Infinity),
    group(all.filter(([, troubles]) => !troubles.length), "with no trouble", 32));
  find("#overview").hidden = data.pods.length < 2;
}
