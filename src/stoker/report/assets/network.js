// The network from the outside in: external networks, routers, networks, and their devices.

const MOST_ALIKE = 6;
const MOST_ADDRESSES = 2;
const MOST_DEVICES = 80;
const NOUNS = { balancer: "load balancer", external: "external network" };
const isSegment = (item) => item.icon === "network" || item.icon === "external";

function deviceCard(device, index) {
  const noun = NOUNS[device.kind] ?? device.kind;
  const details = device.details.filter(Boolean);
  const isAddress = (each) => /^[\d.]+(\/\d+)?$|^[\da-f]*:[\da-f:]+(\/\d+)?$/.test(each);
  const addresses = details.filter(isAddress);
  const more = addresses.length - MOST_ADDRESSES;
  if (more > 0) addresses.splice(MOST_ADDRESSES, more, `${more} more`);
  const parts = [addresses, details.filter((each) => !isAddress(each))];
  const lines = parts.map((each) => each.join(" · ")).filter(Boolean);
  const outside = () => openPanel(device.name, html("p", {}, `This ${noun} ${data.swept ? "was not selected" : "is not the stack's own"}.`));
  return card({
    key: device.resource ?? index,
    title: device.name,
    lines: lines.length || device.name === noun ? lines : [noun],
    highlight: device.floating_ips.map((each) => `↗ ${each}`).join("  "),
    icon: device.kind,
    mark: markOf(device.resource),
    look: !device.resource && "foreign",
    act: device.resource ? () => select(device.resource) : outside,
  });
}

function networkScene(apart) {
  const neighbours = data.devices.map(() => []);
  for (const { upper, lower } of data.wires) {
    neighbours[upper].push(lower);
    neighbours[lower].push(upper);
  }
  // A phone has no room for a row of devices.
  const mostAlike = phone.matches ? 1 : MOST_ALIKE;
  const indexes = [...data.devices.keys()];
  const gather = (likeness) =>
    [...groupBy(indexes, (index) => {
      const { kind, resource } = data.devices[index];
      return resource && !apart.has(resource) ? `${kind} ${likeness(index)}` : index;
    }).values()].flatMap((group) => (group.length > mostAlike ? [group] : group.map((each) => [each])));
  // web/1/server and web/2/server have the same role, and db/server has another.
  const byPart = (group) => {
    const parts = groupBy(group, (index) => data.devices[index].resource?.replaceAll(/\d+/g, ""));
    return parts.size > MOST_ALIKE ? [group] : [...parts.values()];
  };
  let groups = gather((index) => neighbours[index].sort()).flatMap(byPart);
  if (groups.length > MOST_DEVICES) groups = gather(() => "");

  const cards = [];
  const items = groups.map((group) => {
    const { kind } = data.devices[group[0]];
    const paths = group.map((index) => data.devices[index].resource);
    const item = group.length === 1
      ? deviceCard(data.devices[group[0]], group[0])
      : pile(`/${group[0]}`, paths, NOUNS[kind] ?? kind, someOf(group.map((index) => data.devices[index].name)), kind);
    for (const index of group) cards[index] = item;
    item.round = isSegment(item);
    return item;
  });
  const joined = groupBy(data.wires, ({ upper, lower }) => JSON.stringify([cards[upper].key, cards[lower].key]));
  const edges = [...joined.values()].map(([{ upper, lower, balanced }]) => ({
    from: cards[upper],
    to: cards[lower],
    look: balanced ? "balanced" : "wire",
    arrow: balanced,
    weight: balanced ? 1 : 2,
  })).filter(({ from, to }) => from !== to);

  // A network is a bar as long as the row of devices below it. A device on several networks counts partly for each.
  const drops = edges.filter(({ from }) => isSegment(from));
  const homes = groupBy(drops, (each) => each.to);
  for (const [segment, own] of phone.matches ? [] : groupBy(drops, (each) => each.from)) {
    const row = own.reduce((sum, { to }) => sum + (to.width + 22) / homes.get(to).length, 0);
    segment.width = Math.max(segment.width, Math.ceil(row));
  }
  const ranksep = Math.min(1.6, 0.55 + 0.04 * (drops.length - homes.size));
  const route = (edge) => (edge.arrow ? null : straightDrop(edge, items)) ?? edge.points;
  return { items, edges, route, settings: `nodesep=0.3; ranksep=${ranksep};` };
}

// Graphviz ends an edge at the bar's centre. Draw it at a right angle instead, if nothing is in the way.
function straightDrop({ from, to }, items) {
  const [bar, device] = isSegment(from) ? [from.box, to.box] : [to.box, from.box];
  const [top, bottom] = [from.box.y + from.box.height, to.box.y];
  const between = items.map(({ box }) => box).filter((box) => box.y < bottom - 1 && box.y + box.height > top + 1);
  const x = [0.5, 0.25, 0.75]
    .map((share) => device.x + share * device.width)
    .filter((each) => bar.x + 20 < each && each < bar.x + bar.width - 20)
    .find((each) => between.every((box) => each < box.x - 8 || each > box.x + box.width + 8));
  return x && top < bottom ? [[x, top], [x, bottom]] : null;
}

function networkView() {
  const apart = new Set(failures);
  const isDevice = new Set(data.devices.map((each) => each.resource));
  const legend = { wire: "Attached", ...(data.wires.some((each) => each.balanced) && { balanced: "Balanced" }) };
  const diagram = new Diagram(() => networkScene(apart), legend);
  return {
    element: diagram.element,
    show(path) {
      const isHidden = path && isDevice.has(path) && !diagram.cards.has(path);
      if (isHidden) apart.add(path);
      diagram.show(path, isHidden);
    },
  };
}
