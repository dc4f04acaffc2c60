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
  const pod = pods.get(slice?.pod ?? podName);
  const cube = name ? undefined : pod?.cubesByName.get(cubeName);
  return {
    name,
    slice,
    pod,
    cube,
    host: Number(asked.get("host")),
    switchName: asked.get("switch"),
    query: asked.get("q") ?? "",
    section: [...document.querySelectorAll("section")].find((section) => asked.get(section.id) === ""),
    unknown: podName && !pod ? `pod ${podName}` : cubeName && !cube && !name ? `cube ${cubeName}` : null,
  };
}

// For what changes by the keystroke, and should not fill the browser's history.
function amendAddress(key, value) {
  const asked = fragment();
  if (value) asked.set(key, value);
  else asked.delete(key);
  history.replaceState(history.state, "", `#${asked}`);
}
