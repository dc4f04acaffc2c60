// One cube: its state, what runs on it, its failures with their notes, and its hosts.
function hostRow(cube, host, picked) {
  return make("li", { class: host.number === picked && "picked" },
    between([
      aside(host.place),
      host.name && make("span", { class: "name" }, host.name),
      host.failed && tag("failed", "bad"),
      // A slice of whole cubes has every host, and is named above.
      ...host.slices.filter((slice) => slice.hosts).map((slice) => sliceLink(slice.name)),
    ], " "));
}

function cubeDetail(cube, picked) {
  const tenant = (slice) => make("p", {}, sliceLink(slice.name), " ", conditionTag(slice), " ", aside(shapeOf(slice)));
  const lostBy = slicesIn(cube.pod).filter((slice) => Object.values(slice.lost).includes(cube.name));
  const idle = cube.use === "held" ? "kept for a repair" : cube.use;
  const hosts = hostsOf(cube);
  const host = hosts[picked - 1];
  if (cube.isManaged) hosts.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  return [
    make("h2", { tabindex: -1 }, "Cube ", make("span", { class: "name" }, addressOf(cube))),
    facts([
      ["Host", host && between([host.name, host.place && `${addressOf(cube)}/${host.place}`, host.failed && tag("failed", "bad")], " · ")],
      ["State", statesOf(cube).join(", ") || (cube.slices.length ? "in use" : idle)],
      ["Note", cube.note],
      ["Failures", cube.failures.length && cube.failures.map((failure) => make("p", {}, failureText(failure)))],
      ["Slices", cube.slices.length ? cube.slices.map(tenant) : "none"],
      ["Lost by", lostBy.length && lostBy.map(tenant)],
      ["Port", cube.port && String(cube.port)],
    ]),
    hosts.length && [make("h3", {}, "Hosts"), make("ul", { class: "hosts" }, hosts.map((each) => hostRow(cube, each, picked)))],
  ];
}
