// Where things go. A view is one scope: the switches above it span the width, and each of its parts has a column.
// A device is a named chip where there is room, and otherwise a square in a folded box.

const NARROW = 520; // below this, the tiers' names stand on end
const TIER_GAPS = [100, 100, 100, 54]; // by the fabric's highest tier
const CHIP_GAP = 10;
const WIDEST_SLOT = 210;
const TITLE = 20;
const PAD = 6;
const MOST_OPEN_ROWS = { above: 2, own: 9 };

const railOf = (device) => (device.rail < 0 ? "" : `rail ${device.rail}`);
const planeOf = (device) => (device.plane < 0 ? "" : `plane ${device.plane}`);
const tally = (members) => counted(members.length, ...TIERS[members[0].tier]);

function chipSize(members, captionOf) {
  const longest = (texts) => textWidth(texts.reduce((a, b) => (b.length > a.length ? b : a)));
  const caption = longest(members.map(captionOf));
  const text = Math.max(longest(members.map((device) => device.name)), caption);
  return { width: Math.min(Math.ceil(text) + 12, 190), height: caption ? 38 : 26 };
}

const chipAt = (device, x, y, size, caption, box) => ({ device, members: [device], x, y, ...size, caption, box });

function chipRow(members, x, width) {
  const captionOf = (device) => [railOf(device), planeOf(device)].filter(Boolean).join(", ");
  const size = chipSize(members, captionOf);
  const slot = Math.min(width / members.length, WIDEST_SLOT);
  if (slot < size.width + 4) return null;
  size.width = Math.min(slot - 4, Math.max(size.width + 8, 76));
  const left = x + (width - slot * members.length + slot - size.width) / 2;
  return members.map((device, at) => chipAt(device, left + at * slot, 0, size, captionOf(device)));
}

function chipGrid(box, mostRows) {
  const size = chipSize(box.members, railOf);
  const room = box.width - CHIP_GAP;
  const most = Math.max(1, Math.floor(room / (size.width + CHIP_GAP)));
  const rows = Math.ceil(box.members.length / most);
  if (rows > mostRows) return null;
  const columns = Math.ceil(box.members.length / rows);
  size.width = room / columns - CHIP_GAP;
  const open = { ...box, height: TITLE + 2 + rows * (size.height + PAD) };
  const chips = box.members.map((device, at) => {
    const [x, y] = [(at % columns) * (size.width + CHIP_GAP), Math.floor(at / columns) * (size.height + PAD)];
    return chipAt(device, box.x + CHIP_GAP + x, TITLE + 2 + y, size, railOf(device), open);
  });
  return [open, ...chips];
}

function foldedBox(box) {
  const count = box.members.length;
  const room = box.width - (box.width < 40 ? 2 : 2 * PAD);
  const rowsAt = (pitch) => Math.ceil(count / Math.max(1, Math.floor(room / pitch)));
  const pitch = [10, 8, 6, 5, 4, 3].find((each) => each <= room && rowsAt(each) * each <= 44) ?? 2;
  // A row more is worth a full rectangle.
  const fewest = rowsAt(pitch);
  const rows = [fewest, fewest + 1].find((each) => count % each === 0 && each < count) ?? fewest;
  return { ...box, pitch, columns: Math.ceil(count / rows), height: TITLE + rows * pitch + PAD };
}

// Side by side: a box for each rail or plane, if they fit, or else one for all.
function boxesOf(members, x, width, mayUseRails) {
  const spread = (groups, gap, titleOf) => {
    const each = (width + gap) / groups.size - gap;
    return [...groups.values()].map((own, at) => ({
      members: own,
      x: x + at * (each + gap),
      y: 0,
      width: each,
      ...titleOf(own),
    }));
  };
  const byRail = grouped(
    [...members].sort((a, b) => a.rail - b.rail),
    (device) => device.rail,
  );
  if (mayUseRails && byRail.size > 1 && width / byRail.size >= 10) {
    return spread(byRail, 2, ([first]) => ({ title: first.rail < 0 ? "" : `${first.rail}`, rail: railOf(first) }));
  }
  const byPlane = grouped(members, (device) => device.plane);
  if (byPlane.size > 1 && width / byPlane.size >= 56) {
    return spread(byPlane, PAD, (own) => ({ title: planeOf(own[0]) || tally(own), ofPlane: true }));
  }
  return [
    {
      members,
      x,
      y: 0,
      width,
      title: textWidth(tally(members)) + 8 < width ? tally(members) : numeral(members.length),
    },
  ];
}

function columnCell(members, column) {
  const [x, width] = [column.x + 4, column.width - 8];
  const chips = chipRow(members, x, width);
  if (chips) return chips;
  column.folded = true;
  return boxesOf(members, x, width, true).map((box) => foldedBox({ ...box, column }));
}

function band(members, x, width, mostRows) {
  const chips = chipRow(members, x, width);
  if (chips) return chips;
  const boxes = boxesOf(members, x, width, false);
  const grids = boxes.map((box) => chipGrid(box, mostRows));
  return grids.every(Boolean) ? grids.flat() : boxes.map(foldedBox);
}

const inTier = (members, tier) =>
  members.filter((device) => device.tier === tier).sort((a, b) => a.plane - b.plane || a.rail - b.rail || a.id - b.id);

// `path` leads from a network to the scope in view, and `unfolded` holds the tiers that the reader has opened.
function layOut(path, room, unfolded) {
  const { parts } = path.at(-1);
  const gutter = room < NARROW ? 20 : 88;
  const narrowest = Math.max(72, ...parts.map((part) => textWidth(part.name) + 20));
  const width = Math.max(room, gutter + parts.length * narrowest + 10);
  const inner = width - gutter - 10;
  const pitch = (inner + PAD) / parts.length;
  const columns = parts.map((part, at) => ({ part, x: gutter + at * pitch, width: pitch - PAD, folded: false }));
  const view = { width, narrow: room < NARROW, columns, rows: [], nodes: [] };
  const gap = TIER_GAPS[path[0].all.reduce((top, device) => Math.max(top, device.tier), 0)];
  let y = 26;
  for (let tier = TIERS.length - 1; tier >= 0; tier--) {
    const spanning = inTier(
      path.flatMap((scope) => scope.own),
      tier,
    );
    const isAboveParts = tier > LEAF && (path.length > 1 || parts.length > 0);
    const mostRows = unfolded.has(tier) ? Infinity : MOST_OPEN_ROWS[isAboveParts ? "above" : "own"];
    const cells = columns.map((column) => [inTier(column.part.all, tier), column]).filter(([own]) => own.length);
    const nodes = spanning.length
      ? band(spanning, gutter, inner, mostRows)
      : cells.flatMap((cell) => columnCell(...cell));
    if (!nodes.length) continue;
    if (cells.length) view.columnsTop ??= y - 12;
    const height = nodes.reduce((most, node) => Math.max(most, node.y + node.height), 0);
    for (const node of nodes) {
      node.y += y;
      view.nodes.push(node);
    }
    view.rows.push({ tier, y, height, count: cells.reduce((sum, [own]) => sum + own.length, spanning.length) });
    y += height + gap;
  }
  view.height = y - gap + (columns.some((column) => column.folded) ? 50 : 24);
  return view;
}

// The path to the narrowest scope that shows all of these devices, opening only what is folded.
function pathTo(network, wanted, room) {
  const path = [network];
  for (;;) {
    const holding = path.at(-1).parts.filter((part) => part.all.some((device) => wanted.has(device)));
    if (holding.length !== 1) return path;
    if (!layOut(path, room, new Set()).columns.find((column) => column.part === holding[0]).folded) return path;
    path.push(holding[0]);
  }
}
