// The selection lives in the URL's fragment, so reload, back and forward need nothing else.
const linkTo = (selection) => `#${new URLSearchParams(Object.entries(selection).filter(([, value]) => value))}`;
const fragment = () => new URLSearchParams(location.hash.slice(1));
const sliceLink = (name) => make("a", { class: "name", href: linkTo({ slice: name }) }, name);
const podLink = (name) => make("a", { href: linkTo({ pod: name }) }, name);
const cubeHref = (cube, host) => linkTo({ pod: cube.pod.name, cube: cube.name, host });
const cubeLink = (cube, text = addressOf(cube)) => make("a", { href: cubeHref(cube) }, text);

// A fragment is anybody's text: it is only ever looked up, or shown as text.
function readSelection() {
  const asked = fragment();
  const [name, podName, cubeName] = ["slice", "pod", "cube"].map((key) => asked.get(key));
  const slice = slices.get(name);
  const members = name ? data.slices.filter((each) => belongsTo(name, each.name)) : [];
  const pod = pods.get(slice?.pod ?? (members.find((each) => each.pod === podName) ?? members[0])?.pod ?? podName);
  const [switchName, switches] = [asked.get("switch"), (pod ?? data.pods[0])?.switches ?? []];
  const unknown = [
    podName && !pod && `pod ${podName}`,
    cubeName && !name && !pod?.cubesByName.has(cubeName) && `cube ${cubeName}`,
    switchName && !switches.some(([its]) => its === switchName) && `switch ${switchName}`,
  ].find(Boolean);
  const cube = name ? undefined : pod?.cubesByName.get(cubeName);
  return {
    name,
    slice,
    pod,
    cube,
    host: Number(asked.get("host")),
    switchName,
    query: asked.get("q") ?? "",
    section: [...document.querySelectorAll("section")].find((section) => asked.get(section.id) === ""),
    unknown,
  };
}

// For what changes by the keystroke, and should not fill the browser's history.
function amendAddress(key, value) {
  const asked = fragment();
  if (value) asked.set(key, value);
  else asked.delete(key);
  history.replaceState(history.state, "", `#${asked}`);
}
