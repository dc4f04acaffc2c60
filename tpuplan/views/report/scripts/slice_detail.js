// One slice: what it needs, where it is, how it is wired, and what has happened to it.
function concernsOf(name) {
  return [...concernsBySlice].filter(([member]) => belongsTo(name, member)).flatMap(([member, rows]) => rows.map((row) => {
    const list = row.closest("section");
    return make("div", { class: list.className },
      make("h3", {}, list.dataset.title, member !== name && `: ${member}`),
      [...row.querySelectorAll(slices.has(member) ? ".line" : "p")].map((line) => line.cloneNode(true)));
  }));
}

function waysOutFor(name) {
  const isOurs = (about) => belongsTo(name, about) || belongsTo(about, name);
  const rows = [...document.querySelectorAll("#ways-out [data-about]")].filter((row) => JSON.parse(row.dataset.about).some(isOurs));
  return rows.length && make("div", { class: "concern good" },
    make("h3", {}, find("#ways-out").dataset.title),
    make("ul", { class: "rows" }, rows.map((row) => row.cloneNode(true))));
}

function placeOf(slice, name, at) {
  if (name !== null) return cubeLink(cubeOf(slice, name), name);
  const was = cubeOf(slice, slice.lost[at]);
  return make("span", { class: "said bad" }, was ? ["lost ", cubeLink(was, was.name)] : "lost");
}

function hostListOf(slice) {
  const lists = slice.cubes.map((name) => cubeOf(slice, name)).filter((cube) => cube?.hosts).map((cube) =>
    [cube.name, hostsOf(cube).filter((host) => host.slices.includes(slice)).map((host) => host.name).join(" ")]);
  return lists.length && make("details", {}, make("summary", {}, "Host names"), facts(lists));
}

function sliceDetail(slice) {
  const [bisection, allToAll, expected, stops, useful] = slice.figures ?? [];
  return [
    make("h2", { tabindex: -1 }, make("span", { class: "name" }, slice.name), " ", conditionTag(slice)),
    concernsOf(slice.name),
    waysOutFor(slice.name),
    facts([
      ["Shape", [shapeOf(slice), " in ", podLink(slice.pod)]],
      ["Cubes", between(slice.cubes.map((name, at) => placeOf(slice, name, at)), ", ")],
      ...slice.facts,
      ["Ideal rates", slice.figures && `bisection ${bisection} GB/s, all-to-all ${allToAll} GB/s a chip`],
      ["Expected all-to-all", expected && `${expected} GB/s a chip`],
      ["Useful share", useful && `${useful}, with ${stops} stops a day`],
    ]),
    hostListOf(slice),
    historyOf(slice.name),
    make("h3", {}, "Wiring"),
    wiringOf(slice),
  ];
}

// A gang, a request that waits, or a slice that only the history still knows.
function absentDetail(name) {
  const members = data.slices.filter((slice) => belongsTo(name, slice.name));
  const [concerns, past] = [concernsOf(name), historyOf(name)];
  const isKnown = members.length || concerns.length || past;
  return [
    make("h2", { tabindex: -1 }, isKnown ? make("span", { class: "name" }, name) : `This report has no slice ${name}`),
    members.length
      ? make("ul", { class: "rows" }, members.map((slice) => make("li", {}, sliceLink(slice.name), " ", conditionTag(slice))))
      : isKnown && hint("It has no place in the plan."),
    concerns,
    waysOutFor(name),
    past,
  ];
}
