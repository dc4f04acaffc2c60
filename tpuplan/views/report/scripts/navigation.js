// Shows what the address selects, and gives the keyboard's focus a place after every step.
let drawnPod = null;

function detailOf({ slice, name, cube, host, unknown }) {
  if (slice) return sliceDetail(slice);
  if (name) return absentDetail(name);
  if (cube) return cubeDetail(cube, host);
  return unknown && make("h2", { tabindex: -1 }, `This report has no ${unknown}`);
}

function draw(selection) {
  const pod = selection.pod ?? (data.pods.length === 1 ? data.pods[0] : undefined);
  if (pod !== drawnPod) [drawPod, drawSlices, drawSwitchChoice].forEach((drawPart) => drawPart(pod));
  drawnPod = pod;
  const detail = detailOf(selection);
  fill(find("#detail"), detail).hidden = !detail;
  drawSwitch(pod, selection);
  markCubes(pod, selection);
  for (const tile of document.querySelectorAll("[data-pod]")) tile.classList.toggle("picked", tile.dataset.pod === pod?.name);
  for (const row of document.querySelectorAll("[data-slice]")) row.classList.toggle("picked", row.dataset.slice === selection.name);
  find("#search").value = selection.query;
  drawResults(selection.query);
  const title = selection.name ?? (selection.cube ? addressOf(selection.cube) : selection.pod?.name);
  document.title = title ? `${title} · tpuplan report` : "tpuplan report";
}

function headingOf(selection) {
  if (selection.query) return find("#search");
  if (selection.section?.hidden === false) return selection.section.querySelector("h2[tabindex], select") ?? find("h1");
  if (!find("#detail").hidden) return find("#detail h2");
  if (selection.switchName && !find("#switch").hidden) return find("#switch select");
  return selection.pod ? find("#pod h2") : find("h1");
}

// Each step of the browser's history remembers the link by which it was left. The element may be
// drawn anew before the reader comes back, so it is known by its section and its target.
function rememberLink(link) {
  const left = { section: link.closest("section")?.id ?? "", href: link.getAttribute("href") };
  history.replaceState(left, "");
}

function rememberedLink() {
  const { section, href } = history.state ?? {};
  const links = (section ? document.getElementById(section) : find("nav"))?.querySelectorAll("a") ?? [];
  return [...links].find((link) => link.getAttribute("href") === href && link.checkVisibility?.() !== false);
}

function show({ isReturn }) {
  const selection = readSelection();
  draw(selection);
  const link = isReturn && rememberedLink();
  const target = link || headingOf(selection);
  target.focus({ preventScroll: true });
  if (link) link.scrollIntoView({ block: "center" });
  else target.closest("section, header").scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link.hash !== location.hash) return rememberLink(link);
  // The address stays as it is, so the browser would announce nothing.
  event.preventDefault();
  show({ isReturn: false });
});
window.addEventListener("hashchange", () => show({ isReturn: true }));
find("#switch select").addEventListener("change", (event) => {
  if (!readSelection().pod) amendAddress("pod", drawnPod.name);
  amendAddress("switch", event.target.value);
  drawSwitch(drawnPod, readSelection());
});

history.scrollRestoration = "manual";
[drawOverview, drawHistory, startSearch].forEach((start) => start());
for (const link of document.querySelectorAll("nav a[hidden]")) link.hidden = link.hash === "#overview" && find("#overview").hidden;
if (location.hash) show({ isReturn: false });
else draw(readSelection());
