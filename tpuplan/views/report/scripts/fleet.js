// The embedded data, by name, and the words and colours for a slice and a cube.
const data = JSON.parse(find("#data").textContent);
const CONDITIONS = ["down", "broken", "paused", "at risk", "degraded", "ok"];
const pods = new Map(data.pods.map((pod) => [pod.name, pod]));
const slices = new Map(data.slices.map((slice, index) => [slice.name, Object.assign(slice, { index })]));
const slicesByPod = grouped(data.slices, (slice) => slice.pod);
const slicesIn = (pod) => slicesByPod.get(pod.name) ?? [];
// The rows of the lists at the top, by the slice or request that each is about.
const concernsBySlice = grouped(
  [...document.querySelectorAll('#concerns .name[href^="#slice="]')].map((link) => link.closest("li")),
  (row) => new URLSearchParams(row.querySelector("a").hash.slice(1)).get("slice"),
);

for (const pod of data.pods) {
  pod.cubesByName = new Map(pod.cubes.map((cube) => [cube.name, cube]));
  for (const cube of pod.cubes) {
    Object.assign(cube, { pod, label: cube.label ?? cube.name, ownNote: cube.note, note: cube.note ?? pod.note, failures: cube.failures ?? [] });
    cube.slices = (cube.slices ?? []).map((name) => slices.get(name));
  }
}

const runs = (slice) => !["down", "broken", "paused"].includes(slice.condition);
const toneOf = (slice) => (slice.condition === "ok" ? "" : runs(slice) ? "warn" : "bad");
const conditionTag = (slice) => tag(slice.condition, toneOf(slice));
const mustRestart = (slice) => concernsBySlice.get(slice.name)?.some((row) => row.closest("#restarts"));
const shapeOf = (slice) => slice.shape + (["regular", "mesh"].includes(slice.wiring) ? "" : ` ${slice.wiring}`);
const cubeOf = (slice, name) => pods.get(slice.pod).cubesByName.get(name);
const addressOf = (cube) => `${cube.pod.name}/${cube.name}`;
const hasFailed = (cube) => cube.failures.some((failure) => failure.hosts.length);

// Only greens and blues: red and amber are kept for trouble.
const colourOf = (slice) => `hsl(${Math.round(130 + ((slice.index * 61.8) % 100) * 1.4)} var(--slice-tone))`;

// The names come as their common start, and then what follows it in each.
const hostNames = (cube) => (cube.hosts ?? []).slice(1).map((rest) => cube.hosts[0] + rest);

function hostsOf(cube) {
  const names = hostNames(cube);
  return Array.from({ length: cube.isManaged ? names.length : 16 }, (_, at) => ({
    number: at + 1,
    place: cube.isManaged ? "" : `h${at + 1}`, // a manager does not say where its nodes are
    name: names[at] ?? "",
    failed: cube.failures.some((failure) => failure.hosts.includes(at + 1)),
    slices: cube.slices.filter((slice) => !slice.hosts || slice.hosts.includes(at + 1)),
  }));
}

// The one class that a map gives a cube: the worst that is true of it.
function lookOf(cube) {
  if (hasFailed(cube)) return "failed";
  if (cube.state === "draining") return "draining";
  if (cube.slices.some((slice) => !runs(slice))) return "stalled";
  if (cube.badLinks) return "degraded";
  if (cube.state || (cube.holder && !cube.slices.length)) return "closed";
  return cube.slices.length ? "used" : "free";
}

function statesOf(cube) {
  const dead = cube.failures.filter((failure) => failure.hosts.length);
  const part = dead.length > 1 ? `${dead.length} parts` : dead[0]?.part === "host" ? dead[0].address.split("/")[2] : dead[0]?.part;
  return [
    dead.length && `${part === "partition" ? "part" : part} failed`,
    cube.badLinks && counted(cube.badLinks, "bad link"),
    cube.state,
    cube.holder && `held by ${cube.holder}`,
  ].filter(Boolean);
}

const failureText = (failure) =>
  `${failure.part} ${failure.address} failed${failure.host && ` (${failure.host})`}${failure.note && `: ${failure.note}`}`;
