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
  return merged(edges, (node, edge) => (singledOut(edge) ? node : node.box ?? node)).sort((a, b) => weight(a) - weight(b));
}

const middle = (node) => node.x + node.width / 2;

// A line meets a chip at its middle, and a box as near as it can to the other end.
function meeting(node, other) {
  if (node.device || node.width <= other.width) return middle(node);
  return Math.min(Math.max(middle(other), node.x + PAD), node.x + node.width - PAD);
}

// An edge's path, and the point a share of the way along it.
function routeOf({ a, b }) {
  if (a.members[0].tier === b.members[0].tier) {
    const [x1, x2] = [middle(a), middle(b)];
    const rise = Math.min(26, 14 + Math.abs(x2 - x1) / 20);
    const top = Math.min(a.y, b.y) - rise;
    return { d: `M${x1} ${a.y}C${x1} ${top} ${x2} ${top} ${x2} ${b.y}`, at: () => [(x1 + x2) / 2, top + rise / 4] };
  }
  const [x1, y1, x2, y2] = [meeting(a, b), a.y + a.height, meeting(b, a), b.y];
  const [top, bottom] = [(a.box ?? a).y + (a.box ?? a).height, (b.box ?? b).y];
  const at = (share) => {
    const y = top + share * Math.min(bottom - top, TIER_GAP);
    return [x1 + ((x2 - x1) * (y - y1)) / (y2 - y1), y];
  };
  return { d: `M${x1} ${y1}L${x2} ${y2}`, at };
}
