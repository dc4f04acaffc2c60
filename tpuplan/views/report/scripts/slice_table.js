// The slices of one pod, or of all, the worst first.
const FIGURES = ["bisection, GB/s", "all-to-all, GB/s a chip", "expected", "stops a day", "useful"];

function sliceRow(slice) {
  return make("tr", { "data-slice": slice.name },
    make("td", {}, make("i", { style: `background: ${colourOf(slice)}` }), sliceLink(slice.name)),
    make("td", {}, conditionTag(slice), mustRestart(slice) && [" ", tag("restart", "bad")]),
    make("td", {}, shapeOf(slice)),
    make("td", { class: "extra" }, slice.pod),
    make("td", { class: "extra" }, slice.owner),
    FIGURES.map((_, at) => make("td", { class: "extra number" }, slice.figures?.[at] ?? "–")));
}

function drawSlices(pod) {
  const rank = (slice) => CONDITIONS.indexOf(slice.condition) - (mustRestart(slice) ? 0.5 : 0);
  const shown = [...(pod ? slicesIn(pod) : data.slices)].sort((a, b) => rank(a) - rank(b));
  const body = make("tbody");
  const more = paged(body, shown, sliceRow, pod ? 20 : 10);
  const headings = (titles, kind) => titles.map((title) => make("th", { class: kind }, title));
  const head = make("tr", {}, headings(["slice", "state", "shape"]), headings(["pod", "owner"], "extra"), headings(FIGURES, "extra number"));
  find("#slices h2").textContent = counted(shown.length, "slice") + (pod ? ` in ${pod.name}` : "");
  fill(find("#slices > div"), shown.length && make("table", {}, make("thead", {}, head), body), more);
  find("#slices").hidden = false;
}
