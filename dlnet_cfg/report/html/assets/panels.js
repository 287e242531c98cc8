// The lists of ports: a finding's, and those of a selected device or link.

const FIRST_ROWS = 8;
const MORE_ROWS = 200;

function paged(items, rowOf) {
  const list = html("ul", { class: "port-list" });
  const extend = (count) => {
    const start = list.children.length;
    list.append(...items.slice(start, start + count).map((item) => html("li", {}, rowOf(item))));
    more.textContent = `Show more (${numeral(items.length - list.children.length)} left)`;
    more.hidden = list.children.length === items.length;
    return list.children[start];
  };
  const more = button(() => extend(MORE_ROWS).querySelector("button")?.focus(), { class: "more" });
  extend(FIRST_ROWS);
  return [list, more];
}

function linkRow(port, scene) {
  const peer = peers[port];
  const mark = MARKS[Math.max(scene.marks.ports[port], scene.marks.ports[peer] ?? 0)];
  const far = peer < 0 ? "no known peer" : `to ${portName(peer)}`;
  return button(
    () => scene.revealLink(port, `${portName(port)}${peer < 0 ? "," : ""} ${far}`),
    { title: mark },
    mark ? icon(mark) : html("span", { class: "icon" }),
    html("span", {}, html("b", {}, portName(port)), " ", far),
    html("span", { class: "speed" }, speedOf(port)),
  );
}

function placesOf(finding, scene) {
  const places = [
    ...(finding.ports.length ? finding.ports : finding.others.length ? [] : finding.devices),
    ...finding.others,
  ];
  const rowOf = (place) => {
    if (typeof place === "number") return linkRow(place, scene);
    if (typeof place === "string") return html("b", {}, place);
    return button(() => scene.revealDevice(place), {}, html("span", { class: "icon" }), html("b", {}, place.name));
  };
  const noun = finding.ports.length || finding.others.some((name) => name.includes(":")) ? "port" : "device";
  return places.length ? [html("h3", {}, counted(places.length, noun)), ...paged(places, rowOf)] : [];
}

function notesOn(device) {
  const unchecked = [...uncheckedOn(device)];
  const note = (name, head, text) =>
    html("div", { class: "verdict" }, icon(name), html("p", {}, html("b", {}, head), ` ${text}`));
  return [
    device.state === "unreachable" && note("unreachable", "Unreachable:", device.reason),
    device.state === "incomplete" && note("incomplete", "Read in part:", device.reason),
    device.state === "unread" && note("unchecked", "Not read:", "this run did not ask it."),
    device.state === "unmanaged" && note("unchecked", "Not managed:", "its settings are unknown."),
    unchecked.length &&
      note(
        "unchecked",
        "Not checked:",
        unchecked.length > 6 ? counted(unchecked.length, "rule") : unchecked.join(", "),
      ),
  ];
}

// Faulty links come first.
function inspectorOf({ name, device, ports }, scene) {
  const markOf = (port) => Math.max(scene.marks.ports[port], scene.marks.ports[peers[port]] ?? 0);
  const facts = device ? [TIERS[device.tier][0], device.model, railOf(device), planeOf(device)] : [];
  return html(
    "div",
    {},
    html(
      "div",
      { class: "bar" },
      html("h3", {}, name),
      html("p", { class: "quiet" }, facts.filter(Boolean).join(" \u00b7 ")),
      button(scene.clear, { class: "plain" }, "Close"),
    ),
    device && notesOn(device),
    paged(
      [...ports].sort((a, b) => markOf(b) - markOf(a)),
      (port) => linkRow(port, scene),
    ),
  );
}
