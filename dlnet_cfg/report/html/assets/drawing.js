// A view as SVG. `scene` has the marks, what is selected, and what to do on a click.

const STATES = { unreachable: "unreachable", incomplete: "read in part", unread: "not read", unmanaged: "not managed" };
const MOST_EDGE_BADGES = 6;

function pressable(key, label, action, tabindex = 0) {
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  };
  return { role: "button", tabindex, "aria-label": label, "data-key": key, click: action, keydown };
}

const badge = (name, x, y, size = 14) =>
  svg("use", {
    class: `badge ${name}`,
    href: `#icon-${name}`,
    x: x - size / 2,
    y: y - size / 2,
    width: size,
    height: size,
  });

// What is amiss with some devices, in words.
function condition(members, marks) {
  const states = members.flatMap((device) => [MARKS[marks.devices[device.id]], STATES[device.state]]).filter(Boolean);
  const phrase = (state) => (MARKS.includes(state) ? `with ${state}s` : state);
  const counts = [...grouped(states, (state) => state)];
  return counts.map(([state, all]) => (members.length > 1 ? `${numeral(all.length)} ${phrase(state)}` : phrase(state)));
}

function badgesOf(node, mark) {
  const narrow = node.width < 40;
  const size = Math.min(14, node.width + 1);
  const unknown = unknownAmong(node.members);
  return [
    mark && badge(mark, narrow ? middle(node) : node.x + node.width - 3, node.y - (narrow ? 2 : 0), size),
    unknown && badge(unknown, narrow ? middle(node) : node.x + 3, node.y + (narrow ? node.height + 2 : 0), size),
  ];
}

function squaresOf(node, scene) {
  const { pitch, columns } = node;
  const side = pitch - (pitch > 5 ? 2 : pitch > 2 ? 1 : 0.5);
  const left = node.x + (node.width - columns * pitch + pitch - side) / 2;
  const lookOf = (device) => {
    if (scene.pickedDevices.has(device)) return "picked";
    return UNKNOWN.includes(device.state) ? device.state : MARKS[scene.marks.devices[device.id]] || device.state;
  };
  const square = (at) =>
    `M${left + (at % columns) * pitch} ${node.y + TITLE + Math.floor(at / columns) * pitch}h${side}v${side}h${-side}z`;
  const looks = grouped(node.members.keys(), (at) => lookOf(node.members[at]));
  // The rarest go on top.
  return [...looks]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([look, places]) =>
      svg("path", {
        class: classes("cells", look, pitch < 5 && places.length < 20 && "enlarged"),
        d: places.map(square).join(""),
      }),
    );
}

const bodyOf = ({ x, y, width, height }) =>
  svg("rect", { class: "body", x, y, width, height, rx: Math.min(5, width / 4) });

function drawChip(node, scene) {
  const { device } = node;
  const mark = MARKS[scene.marks.devices[device.id]];
  const label = [device.name, node.caption, ...condition(node.members, scene.marks)].filter(Boolean).join(", ");
  const look = classes("node chip", mark, device.state, scene.pickedDevices.has(device) && "picked");
  return svg(
    "g",
    { class: look, ...pressable(`device-${device.id}`, label, () => scene.selectDevice(device)) },
    svg("title", {}, label),
    bodyOf(node),
    svg("text", { x: middle(node), y: node.y + 17 }, shortened(device.name, node.width - 8)),
    node.caption && svg("text", { class: "caption", x: middle(node), y: node.y + 30 }, node.caption),
    badgesOf(node, mark),
  );
}

function drawFolded(node, scene) {
  const { members, column } = node;
  const mark = MARKS[worstOf(members, scene.marks)];
  const label = [node.rail, tally(members), ...condition(members, scene.marks)].filter(Boolean).join(", ");
  const look = classes("node folded", mark, members.some((device) => scene.pickedDevices.has(device)) && "picked");
  const action = column
    ? { click: () => scene.open(column.part) }
    : pressable(`box-${node.id}`, `Open ${label}`, () => scene.unfold(members[0]));
  return svg(
    "g",
    { class: look, ...action },
    svg("title", {}, label),
    bodyOf(node),
    svg("text", { class: "caption", x: middle(node), y: node.y + 14 }, node.title),
    squaresOf(node, scene),
    badgesOf(node, mark),
  );
}

const drawOpenBox = (node) =>
  svg(
    "g",
    { class: "open-box" },
    bodyOf(node),
    svg("text", { class: "caption", x: node.x + 8, y: node.y + 15 }, node.title),
  );

function drawColumn({ part, x, width }, view, scene) {
  const label = [part.name, ...condition(part.all, scene.marks)].join(", ");
  const [first] = inTier(part.all, 0).concat(part.all);
  return svg(
    "g",
    { class: "column", ...pressable(`part-${part.name}`, `Open ${label}`, () => scene.open(part)) },
    svg("title", {}, label),
    svg("rect", { class: "body", x, y: view.columnsTop, width, height: view.height - view.columnsTop - 2, rx: 8 }),
    svg("text", { x: x + width / 2, y: view.height - 26 }, `${part.name} \u203a`),
    svg(
      "text",
      { class: "caption", x: x + width / 2, y: view.height - 12 },
      `from ${shortened(first.name, width - 28)}`,
    ),
  );
}

function drawStub(node, scene) {
  const [x, y] = [node.x + Math.min(10, node.width / 2), node.y + node.height];
  const mark = MARKS[node.loose.reduce((worst, port) => Math.max(worst, scene.marks.ports[port]), 0)];
  const label = `${counted(node.loose.length, "port")} with no known peer`;
  const d = `M${x} ${y}v9a3 3 0 100 6 3 3 0 000-6`;
  return svg(
    "path",
    { class: `stub ${mark}`, d, click: () => scene.selectLinks(node.loose, label) },
    svg("title", {}, label),
  );
}

function edgeName({ a, b, ports }) {
  if (ports.length === 1) return `${portName(ports[0])} to ${portName(peers[ports[0]])}`;
  const end = (node) => node.device?.name ?? tally(node.members);
  return `${counted(ports.length, "link")} from ${end(a)} to ${end(b)}`;
}

// Sound links are left out of the tab order, since each device lists its own.
function drawEdge(edge, scene) {
  const { d } = routeOf(edge);
  const mark = MARKS[edge.mark];
  const name = edgeName(edge);
  const action = () => scene.selectLinks(edge.ports, name);
  const look = classes("edge", mark, edge.picked && "picked", edge.ports.length >= 64 && "thick");
  return svg(
    "g",
    { class: look, ...pressable(`edge-${edge.key}`, mark ? `${name}, with ${mark}s` : name, action, mark ? 0 : -1) },
    svg("title", {}, name),
    svg("path", { class: "halo", d }),
    svg("path", { class: "wire", d }),
  );
}

// Each badge takes the first place on its edge that no other has. Many would hide the lines, and say no more.
function edgeBadges(edges) {
  const marked = [
    ...grouped(
      edges.filter((edge) => edge.mark),
      (edge) => edge.mark,
    ).values(),
  ];
  const taken = [];
  const isFree = ([x, y]) => taken.every(([otherX, otherY]) => Math.hypot(x - otherX, y - otherY) > 15);
  return marked
    .filter((alike) => alike.length <= MOST_EDGE_BADGES)
    .flat()
    .sort((a, b) => b.mark - a.mark)
    .map((edge) => {
      const place = [0.5, 0.27, 0.73].map(routeOf(edge).at).find(isFree);
      if (place) taken.push(place);
      return place && badge(MARKS[edge.mark], ...place);
    });
}

function drawRow({ tier, y, height, count }, view) {
  const name = TIERS[tier][1].replace(/^./, (first) => first.toUpperCase());
  if (view.narrow)
    return svg("text", { class: "caption", transform: `translate(9 ${y + height / 2}) rotate(-90)` }, name);
  return svg(
    "g",
    { class: "tier" },
    svg("text", { x: 0, y: y + 12 }, name),
    svg("text", { class: "caption", x: 0, y: y + 26 }, numeral(count)),
  );
}

// The picture, and the keys of the legend that it needs.
function draw(view, scene) {
  const edges = edgesOf(view, scene.network, scene.marks, scene.pickedPorts);
  const folded = view.nodes.filter((node) => node.pitch);
  const stubbed = view.nodes.filter((node) => node.loose.length && !node.box);
  const look = classes(scene.pickedDevices.size && "selecting", edges.length > 100 && "dense");
  const picture = svg(
    "svg",
    { class: look, width: view.width, height: view.height, role: "group", "aria-label": "The fabric, by tier" },
    view.rows.map((row) => drawRow(row, view)),
    view.columns.filter((column) => column.folded).map((column) => drawColumn(column, view, scene)),
    view.nodes.filter((node) => !node.device && !node.pitch).map(drawOpenBox),
    edges.map((edge) => drawEdge(edge, scene)),
    stubbed.map((node) => drawStub(node, scene)),
    folded.map((node) => drawFolded(node, scene)),
    view.nodes.filter((node) => node.device).map((node) => drawChip(node, scene)),
    edgeBadges(edges),
  );
  const members = view.nodes.flatMap((node) => node.members);
  const keys = new Set(members.flatMap((device) => [device.state, MARKS[scene.marks.devices[device.id]]]));
  if (folded.length) keys.add("folded");
  if (folded.some((node) => node.rail)) keys.add("rail");
  if (stubbed.length) keys.add("stub");
  return { picture, keys };
}
