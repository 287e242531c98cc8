// The lines of a view. All the links between two nodes are one edge.

const MOST_SINGLED_OUT = 40;

function merged(edges, endOf) {
  const found = new Map();
  for (const edge of edges) {
    const [a, b] = [endOf(edge.a, edge), endOf(edge.b, edge)];
    if (a === b) continue;
    const key = `${a.id}-${b.id}`;
    if (!found.has(key)) found.set(key, { key, a, b, ports: [], mark: 0, picked: false });
    const into = found.get(key);
    for (const port of edge.ports) into.ports.push(port);
    into.mark = Math.max(into.mark, edge.mark);
    into.picked ||= edge.picked;
  }
  return [...found.values()];
}

// Also gives each node its `loose` ports, which have no known peer.
function edgesOf(view, network, marks, picked) {
  const nodeOf = new Array(devices.length);
  view.nodes.forEach((node, id) => {
    Object.assign(node, { id, loose: [] });
    for (const device of node.members) nodeOf[device.id] = node;
  });
  const found = new Map();
  for (let port = 0; port < portCount; port++) {
    const [a, peer] = [nodeOf[owners[port]], peers[port]];
    if (!a || networkOf(port) !== network.name) continue;
    if (peer < 0) a.loose.push(port);
    const b = peer < 0 ? null : nodeOf[owners[peer]];
    if (!b || a.id >= b.id) continue;
    const key = a.id * view.nodes.length + b.id;
    if (!found.has(key)) found.set(key, { a, b, ports: [], mark: 0, picked: false });
    const edge = found.get(key);
    edge.ports.push(port);
    edge.mark = Math.max(edge.mark, marks.ports[port], marks.ports[peer]);
    edge.picked ||= Boolean(picked[port] || picked[peer]);
  }
  return bundled([...found.values()]);
}

// Lines to a grid of chips end at its box, but for the few that are faulty or selected.
function bundled(edges) {
  const few = (test) => edges.filter(test).length <= MOST_SINGLED_OUT;
  const [fewMarked, fewPicked] = [few((edge) => edge.mark), few((edge) => edge.picked)];
  const singledOut = (edge) => (edge.mark && fewMarked) || (edge.picked && fewPicked);
  const weight = (edge) => edge.mark + (edge.picked ? MARKS.length : 0);
  return merged(edges, (node, edge) => (singledOut(edge) ? node : (node.box ?? node))).sort(
    (a, b) => weight(a) - weight(b),
  );
}

const middle = (node) => node.x + node.width / 2;

// A line meets a chip or a plane at its middle, and any other box as near as it can to the other end.
function meeting(node, other) {
  if (node.device || node.ofPlane || node.width <= other.width || node.y === other.y) return middle(node);
  return Math.min(Math.max(middle(other), node.x + 4), node.x + node.width - 4);
}

// The points from a node out to the top or the bottom of its row. From inside a grid they run between the chips,
// since a line behind another chip would seem to end there.
function wayOut(node, other, downwards) {
  const rim = ({ y, height }) => (downwards ? y + height : y);
  if (!node.box || Math.abs(rim(node.box) - rim(node)) <= TITLE + PAD) return [[meeting(node, other), rim(node)]];
  const side = middle(other) < middle(node) ? -1 : 1;
  const [x, y] = [middle(node) + (side * node.width) / 2, node.y + node.height / 2];
  return [
    [x, y],
    [x + (side * CHIP_GAP) / 2, y],
    [x + (side * CHIP_GAP) / 2, rim(node.box)],
  ];
}

// An edge's path, and the point a share of the way along it.
function routeOf({ a, b }) {
  const level = a.members[0].tier === b.members[0].tier;
  const [from, to] = [wayOut(a, b, !level), wayOut(b, a, false).reverse()];
  const [[x1, y1], [x2, y2]] = [from.at(-1), to[0]];
  if (level) {
    const top = Math.min(y1, y2) - Math.min(24, 14 + Math.abs(x2 - x1) / 20);
    const d = `M${from.join("L")}C${x1} ${top} ${x2} ${top} ${to.join("L")}`;
    return { d, at: () => [(x1 + x2) / 2, (y1 + y2 + 6 * top) / 8] };
  }
  const at = (share) => [x1 + share * (x2 - x1), y1 + share * (y2 - y1)];
  return { d: `M${[...from, ...to].join("L")}`, at };
}
