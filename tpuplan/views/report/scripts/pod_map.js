// One pod: a tile for each cube, and under them all that is wrong there, in words.
function cubeTile(cube) {
  const [look, states, tenant] = [lookOf(cube), statesOf(cube), cube.slices[0]];
  const stalled = look === "stalled" && cube.slices.find((slice) => !runs(slice)).condition;
  const style = tenant && ["used", "degraded"].includes(look) && `background: ${colourOf(tenant)}`;
  const idle = !states.length && (cube.use === "held" ? "kept for a repair" : cube.use);
  return make("a", { class: `tile ${look}`, href: cubeHref(cube), style },
    make("span", { class: "name" }, cube.label),
    make("span", {}, cube.slices.length > 1 ? `${cube.slices.length} slices` : tenant?.label ?? idle),
    [stalled, ...states].map((state) => state && make("span", { class: "said" }, state.replace(/^held by .{16,}/, "held"))));
}

function remarksOn(pod) {
  const switches = Object.entries(pod.down).map(([name, note]) => {
    const text = `switch ${pod.name}/${name} is down${note && `: ${note}`}`;
    return pod.switches.length ? make("a", { href: linkTo({ pod: pod.name, switch: name }) }, text) : text;
  });
  const failures = pod.cubes.flatMap((cube) => cube.failures.map((failure) => cubeLink(cube, failureText(failure))));
  const held = grouped(pod.cubes.filter((cube) => cube.holder), (cube) => `held by ${cube.holder}`);
  const closed = grouped(pod.cubes.filter((cube) => cube.state), (cube) => cube.state);
  const lists = [...closed, ...held].map(([state, cubes]) =>
    [`${state}: `, cubes.length === pod.cubes.length ? "every cube" : between(cubes.map((cube) => cubeLink(cube, cube.name)), ", ")]);
  const notes = pod.cubes.filter((cube) => cube.state && cube.ownNote).map((cube) => cubeLink(cube, `${cube.name} is ${cube.state}: ${cube.note}`));
  return [pod.note, ...switches, ...failures, ...lists, ...notes].filter(Boolean);
}

function drawPod(pod) {
  find("#pod").hidden = !pod;
  if (!pod) return;
  const remarks = make("ul", { class: "rows" });
  const more = paged(remarks, remarksOn(pod), (remark) => make("li", {}, remark), 12);
  fill(find("#pod"),
    make("h2", { tabindex: -1 }, "Pod ", make("span", { class: "name" }, pod.name), " ",
      aside([...pod.facts, counted(pod.cubes.length, "cube")].filter(Boolean).join(" · "))),
    withArrowKeys(make("div", { id: "cubes" }, pod.cubes.map(cubeTile))),
    remarks,
    more);
}

function markCubes(pod, selection) {
  pod?.cubes.forEach((cube, at) => {
    const isPicked = cube === selection.cube || cube.slices.some((slice) => belongsTo(selection.name, slice.name));
    find("#cubes").children[at].classList.toggle("picked", isPicked);
  });
}
