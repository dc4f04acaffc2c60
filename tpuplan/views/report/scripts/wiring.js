// How a slice's cubes are joined: a torus along each axis, or a synthesized wiring as a ring.
const labelAt = (slice, at) => (slice.cubes[at] === null ? "lost" : cubeOf(slice, slice.cubes[at]).label);

function boxOf(slice, at, x, y, width) {
  const cube = cubeOf(slice, slice.cubes[at]);
  const look = !cube ? "lost" : hasFailed(cube) ? "failed" : "";
  return make("g", { class: look },
    make("rect", { x, y: y - 10, width, height: 20, rx: 3, style: !look && `fill: ${colourOf(slice)}` }),
    make("text", { x: x + width / 2, y: y + 1 }, labelAt(slice, at)));
}

const boxWidth = (slice) => Math.max(36, ...slice.cubes.map((_, at) => 10 + 7 * labelAt(slice, at).length));
const figure = (caption, size, ...parts) =>
  make("figure", {}, make("figcaption", {}, caption), make("svg", { ...size, role: "img", "aria-label": caption }, parts));

// A row for each line of cubes along the axis, with its wrap link drawn back.
function axisFigure(slice, axis) {
  const width = boxWidth(slice);
  const [stepX, STEP_Y, MARGIN] = [width + 14, 34, 34];
  const [, sizeY, sizeZ] = slice.grid;
  const [first, second] = [0, 1, 2].filter((other) => other !== axis);
  const place = slice.cubes.map((_, at) => {
    const point = [Math.floor(at / sizeY / sizeZ), Math.floor(at / sizeZ) % sizeY, at % sizeZ];
    return { column: point[axis], row: point[first] * slice.grid[second] + point[second] };
  });
  const left = (at) => MARGIN + place[at].column * stepX;
  const middle = (at) => 14 + place[at].row * STEP_Y;
  const isTwisted = slice.next[axis].some((to, from) => place[to].row !== place[from].row);
  const links = slice.next[axis].map((to, from) => {
    const [x, y, endX, endY] = [left(from) + width, middle(from), left(to), middle(to)];
    const gone = slice.cubes[from] === null || slice.cubes[to] === null ? " gone" : "";
    if (place[to].column > place[from].column) return make("path", { d: `M${x} ${y}H${endX}`, class: gone });
    const lane = y === endY ? 8 : 8 + (place[to].row % 6) * 4;
    const d = `M${x} ${y}h8v${STEP_Y / 2 - 1}H${endX - lane}V${endY}H${endX}`;
    return [
      make("path", { d, class: (y === endY ? "wrap" : "twist") + gone }),
      y !== endY && !gone && make("text", { x: x + 12, y, class: "to" }, `to ${labelAt(slice, to)}`),
    ];
  });
  const size = {
    width: MARGIN + slice.grid[axis] * stepX + (isTwisted ? width + 16 : 0),
    height: (slice.cubes.length / slice.grid[axis]) * STEP_Y + 4,
  };
  const boxes = slice.cubes.map((_, at) => boxOf(slice, at, left(at), middle(at), width));
  return figure(`Along ${"xyz"[axis]}${isTwisted ? ", twisted" : ""}`, size, links, boxes);
}

// The first cube's links, each as thick as it has switches. Many cubes leave no room for names.
function ringFigure(slice) {
  const [count, width, RADIUS] = [slice.cubes.length, boxWidth(slice), 105];
  const angle = (at) => (2 * Math.PI * at) / count;
  const point = (at) => [RADIUS * (1 + Math.sin(angle(at))) + width / 2 + 2, RADIUS * (1 - Math.cos(angle(at))) + 12];
  const links = slice.shifts.map(([to, switches]) => make("path", {
    class: slice.cubes[0] === null || slice.cubes[to] === null ? "gone" : "wrap",
    style: `stroke-width: ${0.6 + switches.length / 4}`,
    d: `M${point(0)}L${point(to)}`,
  }));
  const cubes = slice.cubes.map((_, at) => {
    const [x, y] = point(at);
    return count * width <= 600 || !at ? boxOf(slice, at, x - width / 2, y, width) : make("circle", { cx: x, cy: y, r: 2 });
  });
  return figure(`From ${labelAt(slice, 0)}`, { width: 2 * RADIUS + width + 4, height: 2 * RADIUS + 24 }, links, cubes.reverse());
}

function wiringOf(slice) {
  if (slice.grid) {
    return [
      hint("Each line is 16 optical links. Blue wraps return to their own row; orange ones are twisted into another."),
      make("div", { id: "axes" }, [0, 1, 2].map((axis) => axisFigure(slice, axis))),
    ];
  }
  if (!slice.shifts) return hint("A mesh inside one cube. It uses no circuit.");
  const rows = slice.shifts.map(([by, switches]) =>
    make("tr", {}, [String(by), labelAt(slice, by), switches.join(" ")].map((text) => make("td", {}, text))));
  const head = make("tr", {}, ["shift", "meets", "on the switches"].map((title) => make("th", {}, title)));
  const table = make("table", {}, make("thead", {}, head), make("tbody", {}, rows));
  return [
    hint("A synthesized wiring has no axes. Each switch joins every cube to the one that is further round the ring by that switch's shift."),
    make("div", { id: "ring" }, ringFigure(slice),
      rows.length > 8 ? make("details", {}, make("summary", {}, "The shift of each switch"), table) : table),
  ];
}
