// The fabric and its findings, unpacked from what payload.py wrote. Devices and ports are numbers.

const payload = JSON.parse(byId("payload").textContent);

const TIERS = [
  ["host", "hosts"],
  ["leaf", "leaves"],
  ["spine", "spines"],
  ["superspine", "superspines"],
];
const LEAF = 1;
// An info marks nothing until it is selected: many are about every port.
const MARKS = ["", "warning", "error"];
const UNKNOWN = ["unreachable", "incomplete"];

function unpacked(runs) {
  const numbers = [];
  for (let at = 0; at < runs.length; at += 3) {
    for (let step = 0; step < runs[at + 2]; step++) numbers.push(runs[at] + step * runs[at + 1]);
  }
  return numbers;
}

const kinds = payload.kinds.map((kind) => ({ ...kind, ports: unpacked(kind.ports) }));
const [kindOf, rails, planes] = [payload.kindOf, payload.rails, payload.planes].map(unpacked);

let portCount = 0;
const devices = payload.names.map((name, id) => {
  const { tier, model, managed, ports } = kinds[kindOf[id]];
  const firstPort = portCount;
  portCount += ports.length;
  const state = managed ? "" : "unmanaged";
  return { id, name, tier, model, state, reason: "", ports, firstPort, rail: rails[id], plane: planes[id] };
});

const devicesIn = (runs) => unpacked(runs).map((id) => devices[id]);

for (const device of devicesIn(payload.unread)) device.state = "unread";
for (const { state, reason, devices: runs } of payload.failures) {
  for (const device of devicesIn(runs)) Object.assign(device, { state, reason });
}

const owners = new Int32Array(portCount);
for (const { id, firstPort, ports } of devices) owners.fill(id, firstPort, firstPort + ports.length);

const peers = new Int32Array(portCount).fill(-1);
const [nearEnds, farEnds] = payload.links.map(unpacked);
nearEnds.forEach((near, link) => {
  peers[near] = farEnds[link];
  peers[farEnds[link]] = near;
});

const ownerOf = (port) => devices[owners[port]];
const portsOf = (device) => device.ports.map((_, at) => device.firstPort + at);
const kindOfPort = (port) => payload.portKinds[ownerOf(port).ports[port - ownerOf(port).firstPort]];
const portName = (port) => `${ownerOf(port).name}:${kindOfPort(port)[0]}`;
const networkOf = (port) => kindOfPort(port)[1];
const speedOf = (port) => kindOfPort(port)[2];
const withPeers = (ports) => ports.concat(ports.map((port) => peers[port]).filter((peer) => peer >= 0));
const ownersOf = (ports) => [...new Set(ports.map(ownerOf))];

function scopeOf({ name, devices: runs, parts }) {
  const own = devicesIn(runs);
  const inner = parts.map(scopeOf);
  return { name, own, parts: inner, all: own.concat(...inner.map((part) => part.all)) };
}

const networks = payload.networks.map(scopeOf);

const findings = [...document.querySelectorAll(".finding")].map((element, at) => ({
  element,
  ...element.dataset,
  devices: devicesIn(payload.findings[at].devices),
  ports: unpacked(payload.findings[at].ports),
  others: payload.findings[at].others,
}));

const uncheckedOn = (device) =>
  new Set(payload.gaps.filter((gap) => unpacked(gap.devices).includes(device.id)).flatMap((gap) => gap.rules));

// The worst mark on each port, and on each device as a part of one network.
function marksOf(shown, network) {
  const marks = { ports: new Uint8Array(portCount), devices: new Uint8Array(devices.length) };
  for (const finding of shown) {
    const mark = MARKS.indexOf(finding.severity);
    if (mark < 0) continue;
    const raise = (column, at) => (column[at] = Math.max(column[at], mark));
    const placed = new Set();
    for (const port of finding.ports) {
      raise(marks.ports, port);
      placed.add(owners[port]);
      if (networkOf(port) === network.name) raise(marks.devices, owners[port]);
    }
    for (const device of finding.devices) if (!placed.has(device.id)) raise(marks.devices, device.id);
  }
  return marks;
}

const worstOf = (members, marks) => members.reduce((worst, device) => Math.max(worst, marks.devices[device.id]), 0);

const unknownAmong = (members) => UNKNOWN.find((state) => members.some((device) => device.state === state));

// The page folds names into ranges, so they are searched here as well as in its text.
function mentions(finding, word) {
  const has = (text) => text.toLowerCase().includes(word);
  if (has(finding.element.textContent) || finding.others.some(has)) return true;
  return finding.devices.some((device) => has(device.name)) || finding.ports.some((port) => has(portName(port)));
}
