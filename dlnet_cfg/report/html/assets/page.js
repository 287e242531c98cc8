// What the reader has chosen, and the page that follows from it.

const HERE = "here"; // the key of the trail's last step
const canvas = byId("canvas");
const severityButtons = [...document.querySelectorAll("#filters [data-severity]")];

const state = {
  path: [networks[0]],
  unfolded: new Set(),
  place: null, // the selected device, links or ramp: {name, ports, device?}
  finding: null, // the open one, which is highlighted in preference to the place
  matching: findings, // those that pass the filters
};

const placeOf = (device) => ({ name: device.name, device, ports: portsOf(device) });

const scene = {
  open: (part) => go([...state.path, part]),
  selectDevice: (device) => select(state.place?.device === device ? null : placeOf(device)),
  selectLinks: (ports, name) => select({ name, ports }),
  clear: () => select(null, state.place?.device ? `device-${state.place.device.id}` : HERE),
  unfold(device) {
    state.unfolded.add(device.tier);
    show(`device-${device.id}`);
  },
  revealDevice: (device) => inspect(placeOf(device)),
  revealLink: (port, name) => inspect({ name, ports: [port] }),
};

function go(path) {
  Object.assign(state, { path, unfolded: new Set() });
  show(HERE);
}

// Moves the view to where these devices and ports are, staying in the same network if they are in it.
function reveal(named, ports) {
  const wanted = new Set([...named, ...ownersOf(withPeers(ports))]);
  const names = new Set(ports.map(networkOf));
  const holds = (network) =>
    ports.length ? names.has(network.name) : network.all.some((device) => wanted.has(device));
  const network = [state.path[0], ...networks].find(holds);
  if (network) Object.assign(state, { path: pathTo(network, wanted, canvas.clientWidth), unfolded: new Set() });
}

function setFinding(finding) {
  if (state.finding && state.finding !== finding) state.finding.element.open = false;
  state.finding?.element.querySelector(".ports").replaceChildren();
  state.finding = finding;
}

function select(place, focus) {
  setFinding(null);
  state.place = place;
  show(focus);
}

// Selects what was chosen outside the drawing, and takes the view and the keyboard there.
function inspect(place) {
  if (place.device) reveal([place.device], []);
  else reveal([], place.ports);
  select(place);
  byId("inspector").querySelector("button").focus();
}

function toggled(finding) {
  if (finding.element.open === (state.finding === finding)) return;
  setFinding(finding.element.open ? finding : null);
  if (state.finding && canvas && !state.place) reveal(finding.devices, finding.ports);
  show();
  state.finding?.element.querySelector(".ports").replaceChildren(...placesOf(finding, scene));
  state.finding?.element.firstElementChild.scrollIntoView({ block: "nearest" });
}

function filter() {
  const severities = severityButtons.filter((each) => each.ariaPressed === "true").map((each) => each.dataset.severity);
  const rule = byId("rule").value;
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const passes = (finding) =>
    severities.includes(finding.severity) &&
    (!rule || finding.rule === rule) &&
    words.every((word) => mentions(finding, word));
  state.matching = findings.filter(passes);
  if (!state.matching.includes(state.finding)) setFinding(null);
  show();
}

// A device has its own findings, and a link those of both its ends.
function findingsAt({ device, ports }) {
  if (device) return state.matching.filter((finding) => finding.devices.includes(device));
  const ends = new Set(withPeers(ports));
  return state.matching.filter((finding) => finding.ports.some((port) => ends.has(port)));
}

function showList() {
  const shown = new Set(state.place ? findingsAt(state.place) : state.matching);
  for (const finding of findings) finding.element.hidden = !shown.has(finding);
  const some = shown.size < findings.length ? `${numeral(shown.size)} of ` : "";
  byId("shown").textContent = findings.length ? some + numeral(findings.length) : "";
  byId("no-match").hidden = shown.size > 0 || !findings.length;
  byId("narrowed").hidden = !state.place || !findings.length;
  byId("narrowed").replaceChildren(
    html("p", {}, "On ", html("b", {}, state.place?.name)),
    button(scene.clear, { class: "plain" }, "Show all"),
  );
}

function showNavigation() {
  const tab = (network) => {
    const mark = MARKS[worstOf(network.all, marksOf(state.matching, network))];
    const unknown = unknownAmong(network.all);
    const attributes = { "aria-pressed": network === state.path[0], "data-key": `network-${network.name}` };
    return button(() => go([network]), attributes, mark && icon(mark), unknown && icon(unknown), network.name);
  };
  byId("networks").replaceChildren(...(networks.length > 1 ? networks.map(tab) : []));
  const step = (scope, at) => {
    const current = at === state.path.length - 1 ? { "aria-current": "location", "data-key": HERE } : {};
    return button(
      () => go(state.path.slice(0, at + 1)),
      current,
      at ? scope.name : networks.length > 1 ? `Network: ${scope.name}` : "Whole fabric",
    );
  };
  const fold = state.unfolded.size ? [button(() => go(state.path), { class: "plain" }, "Fold")] : [];
  byId("trail").replaceChildren(...state.path.map(step), ...fold);
}

function showFabric() {
  const chosen = state.finding ?? state.place ?? { ports: [] };
  scene.pickedPorts = new Uint8Array(portCount);
  for (const port of chosen.ports) scene.pickedPorts[port] = 1;
  scene.pickedDevices = new Set(
    chosen.devices ?? (chosen.device ? [chosen.device] : ownersOf(withPeers(chosen.ports))),
  );
  const { picture, keys } = draw(layOut(state.path, canvas.clientWidth, state.unfolded), scene);
  canvas.replaceChildren(picture);
  for (const item of byId("legend").children) item.hidden = !keys.has(item.dataset.key);
  byId("inspector").hidden = !state.place;
  byId("inspector").replaceChildren(state.place ? inspectorOf(state.place, scene) : "");
}

// The picture is drawn anew, so the keyboard's place in it is found again by its key.
function show(focus = document.activeElement.dataset.key) {
  showList();
  if (!canvas) return;
  scene.network = state.path[0];
  scene.marks = marksOf(state.matching, scene.network);
  showNavigation();
  showFabric();
  const keyed = (key) => document.querySelector(`#fabric [data-key="${CSS.escape(key)}"]`);
  if (focus) (keyed(focus) ?? keyed(HERE)).focus({ preventScroll: true });
}

function listen() {
  for (const finding of findings) finding.element.addEventListener("toggle", () => toggled(finding));
  for (const each of severityButtons) {
    each.addEventListener("click", () => {
      each.ariaPressed = each.ariaPressed !== "true";
      filter();
    });
  }
  for (const id of ["rule", "search"]) byId(id).addEventListener("input", filter);
  for (const each of document.querySelectorAll("[data-ramp]")) {
    each.disabled = false;
    each.addEventListener("click", () => {
      const name = `ECN ${each.parentNode.querySelector("h3").textContent}`;
      inspect({ name, ports: unpacked(payload.ramps[each.dataset.ramp]) });
      byId("fabric").scrollIntoView();
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.target.matches("input, select")) return;
    if (state.finding) select(state.place);
    else if (state.place) scene.clear();
    else if (state.path.length > 1) go(state.path.slice(0, -1));
  });
  let width = canvas?.clientWidth;
  addEventListener("resize", () => {
    if (width !== canvas?.clientWidth) show();
    width = canvas?.clientWidth;
  });
}

byId("filters").hidden = !findings.length;
filter();
listen();
for (const finding of findings) toggled(finding);
