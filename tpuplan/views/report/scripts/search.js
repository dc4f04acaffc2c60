// One search over slices, owners, states, pods, cubes, hosts, switches, notes and holders.
const folded = (text) => text.normalize("NFC").toLowerCase();
const MOST_MATCHES = 1000;
const owners = new Map(data.waitingOwners);

// A fleet may name 262,144 hosts, so each cube's are folded once, a name a line.
function mayHaveHost(cube, query, { exactly }) {
  cube.hostLines ??= folded(`\n${hostNames(cube).join("\n")}\n`);
  return (exactly ? [`\n${query}\n`, `\n${query}.`] : [query]).some((text) => cube.hostLines.includes(text));
}

// Each match is its rank and a function that draws it, since most matches are never shown.
function matchesOf(query) {
  const matches = [];
  const offer = (texts, kind, title, href, remark) => {
    const found = texts.filter(Boolean).map(folded).filter((text) => text.includes(query));
    if (!found.length) return;
    // As in `tpuplan mark`, a host may be given without its domain.
    const isExact = found.some((text) => text === query || text.startsWith(`${query}.`));
    const draw = () => make("li", {}, tag(kind), " ", make("a", { class: "name", href: href() }, title), " ", aside(remark()));
    if (isExact || matches.length <= MOST_MATCHES) matches.push([isExact ? 0 : 1, draw]);
  };
  // A word such as "broken" counts only if it is typed whole, or `d` would find all that is down.
  const states = (...words) => words.flat().filter((word) => word && folded(word).split(" ").concat(folded(word)).includes(query));
  const listsOf = (name) => concernsBySlice.get(name)?.map((row) => row.closest("section").dataset.title) ?? [];
  for (const slice of data.slices) {
    offer([slice.name, slice.owner, ...states(slice.condition, listsOf(slice.name))], "slice", slice.name, () => linkTo({ slice: slice.name }),
      () => [slice.condition, `${shapeOf(slice)} in ${slice.pod}`, slice.owner].filter(Boolean).join(" · "));
  }
  const past = data.history.flatMap((entry) => entry.events.map(([name]) => name));
  for (const name of new Set([...concernsBySlice.keys(), ...past])) {
    const owner = owners.get(name);
    const remark = () => [...listsOf(name), owner].filter(Boolean).join(" · ") || "in the history";
    if (!slices.has(name)) offer([name, owner, ...states(listsOf(name))], "slice", name, () => linkTo({ slice: name }), remark);
  }
  for (const pod of data.pods) offer([pod.name], "pod", pod.name, () => linkTo({ pod: pod.name }), () => counted(pod.cubes.length, "cube"));
  const tenants = (its) => its.map((slice) => `${slice.name} (${slice.condition})`).join(", ") || "no slice";
  // Hosts and switches are offered by address only if asked for so: `east` is in all of east's.
  const [wantsHost, wantsSwitch] = [/\/h\d+$/.test(query), /(^|\/)[xyz]\d\d?$/.test(query)];
  for (const pod of data.pods) {
    for (const cube of pod.cubes) {
      const address = addressOf(cube);
      const failures = cube.failures.flatMap((failure) => [failure.note, query.includes("/") && failure.address]);
      const isHostAddress = wantsHost && !cube.isManaged && folded(`${address}/h`).endsWith(query.replace(/\d+$/, ""));
      if (!isHostAddress) {
        offer([cube.name, address, cube.holder, cube.ownNote, ...failures, ...states(statesOf(cube), !cube.slices.length && cube.use)], "cube", address, () => cubeHref(cube),
          () => [...statesOf(cube), tenants(cube.slices), cube.ownNote, ...cube.failures.map((failure) => failure.note)].filter(Boolean).join(" · "));
      }
      if (!isHostAddress && !mayHaveHost(cube, query, { exactly: matches.length > MOST_MATCHES })) continue;
      for (const host of hostsOf(cube)) {
        const place = host.place ? `${address}/${host.place}` : address;
        offer([host.name, isHostAddress && place], "host", host.name || place, () => cubeHref(cube, host.number),
          () => [host.name && place, host.failed && "failed", tenants(host.slices)].filter(Boolean).join(" · "));
      }
    }
    for (const [name] of wantsSwitch ? pod.switches : pod.switches.filter(([its]) => its in pod.down)) {
      const address = `${pod.name}/${name}`;
      offer([wantsSwitch && address, name in pod.down && pod.down[name], ...states(name in pod.down && "down")], "switch", address,
        () => linkTo({ pod: pod.name, switch: name }), () => (name in pod.down ? "down" : ""));
    }
  }
  return matches.sort((a, b) => a[0] - b[0]);
}

let shownQuery = "";

function drawResults(text) {
  const query = folded(text.trim());
  if (query === shownQuery) return;
  shownQuery = query;
  const [matches, list] = [query ? matchesOf(query) : [], make("ul", { class: "rows" })];
  find("#results").hidden = !query;
  find("#results h2").textContent = (matches.length > MOST_MATCHES ? "Over " : "")
    + counted(Math.min(matches.length, MOST_MATCHES), "match", "matches");
  fill(find("#results > div"), list, paged(list, matches, ([, draw]) => draw(), 10));
}

function startSearch() {
  const box = find("#search");
  box.hidden = false;
  box.addEventListener("input", () => {
    drawResults(box.value);
    amendAddress("q", box.value);
  });
  box.addEventListener("keydown", (event) => {
    const first = find("#results a");
    if (!first || event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") first.click();
    else first.focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
}
