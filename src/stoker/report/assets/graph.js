// The dependency graph. Nested stacks collapse, and in a large stack resources of one type share a card (a pile).

const CROWD = 40;
const SMALLEST_PILE = 5;
const CARDS_AT_FIRST = 16;
const MOST_CARDS = 250;
const MOST_NEIGHBOURS = 12;

const TYPE_ICONS = [
  [/Octavia|LBaaS|LoadBalanc|^load balancer$/, "balancer"],
  [/::(Server|Instance)$|^server$/, "server"],
  [/SecurityGroup|Firewall|KeyPair|Barbican|^security group|^secret/, "shield"],
  [/FloatingIP|EIP|^floating IP/, "external"],
  [/Route|^route/, "router"],
  [/::(Port|Trunk|NetworkInterface)$|^(port|trunk)$/, "port"],
  [/::(Net|ProviderNet|Subnet|VPC)$|^(network|subnet)$/, "network"],
  [/Volume|Swift::|S3|Manila|Trove|^(volume|snapshot|backup|image|container|share)$/, "storage"],
];
const iconOf = ({ type, nested }) =>
  nested ? "stack" : (TYPE_ICONS.find(([pattern]) => pattern.test(type))?.[1] ?? "other");

const titleOf = (path) => sweptAt(path)?.name || sweptAt(path)?.id || nameOf(path);
const scopesOf = (path) => (scopeOf(path) ? [scopeOf(path), ...scopesOf(scopeOf(path))] : []);
const beneath = (path) => (contents.get(path) ?? []).flatMap((each) => [each, ...beneath(each.path)]);

class Folding {
  open = new Set();
  apart = new Set();

  // The cards of a scope. Each is a list of one resource, or of all the resources in a pile.
  groupsIn(scope) {
    const held = contents.get(scope) ?? [];
    const isAlone = ({ path }) => held.length <= CROWD || this.apart.has(path) || this.open.has(path);
    const groups = [...groupBy(held, (each) => (isAlone(each) ? each : each.type)).values()];
    return groups.flatMap((group) => (group.length < SMALLEST_PILE ? group.map((each) => [each]) : [group]));
  }

  // Expands nested stacks level by level, for as long as the cards stay within the limit.
  unfold(limit) {
    let level = this.groupsIn("");
    let cards = level.length;
    while (level.length) {
      const scopes = level.filter((group) => group.length === 1 && contents.has(group[0].path));
      level = scopes.flatMap(([{ path }]) => this.groupsIn(path));
      if ((cards += level.length) > limit) return;
      for (const [{ path }] of scopes) this.open.add(path);
    }
  }

  // Returns whether anything changed.
  reveal(path) {
    const before = this.open.size + this.apart.size;
    for (const scope of scopesOf(path)) this.open.add(scope);
    if (contents.get(scopeOf(path)).length > CROWD) this.apart.add(path);
    return this.open.size + this.apart.size > before;
  }

  // Shows a resource and its direct neighbours, taking them out of their piles.
  revealWithNeighbours(path) {
    const awaited = (linksFrom.get(path) ?? []).map((each) => each.awaited);
    const waiters = (linksTo.get(path) ?? []).map((each) => each.waiter);
    const few = [awaited, waiters].filter((each) => each.length <= MOST_NEIGHBOURS).flat();
    const beside = few.filter((each) => scopeOf(each) === scopeOf(path));
    return [path, ...beside].map((each) => this.reveal(each)).includes(true);
  }
}

function graphScene(folding, toggle, everyEdge) {
  const drawnAs = new Map();
  const item = (group) => {
    const [first] = group;
    const { path } = first;
    const paths = group.map((each) => each.path);
    const common = { key: path, title: titleOf(path), icon: iconOf(first), mark: markOf(path) };
    const type = shortType(first.type);
    let drawn;
    if (group.length > 1) {
      drawn = pile(`/${path}`, paths, type, someOf(paths.map(titleOf)), common.icon);
    } else if (!contents.has(path)) {
      drawn = card({ ...common, lines: [type], act: () => select(path) });
    } else if (folding.open.has(path)) {
      const frame = card({ ...common, expanded: true, act: () => toggle(path) });
      drawn = { ...frame, items: folding.groupsIn(path).map(item) };
    } else {
      const inside = beneath(path).filter((each) => !each.nested);
      const lines = [type, `▸ ${count(inside.length, "resource")}`];
      const mark = common.mark || inside.map((each) => markOf(each.path)).find(Boolean);
      drawn = card({ ...common, lines, mark, layered: true, expanded: false, act: () => toggle(path) });
    }
    for (const each of paths) drawnAs.set(each, drawn);
    return drawn;
  };
  const items = folding.groupsIn("").map(item);

  const cardOf = (path) => drawnAs.get(path) ?? cardOf(scopeOf(path));
  const ends = (link) => [cardOf(link.awaited), cardOf(link.waiter)];
  const between = links.filter((link) => new Set(ends(link)).size === 2);
  const joined = groupBy(between, (link) => JSON.stringify([link.inferred, ends(link).map((each) => each.key)]));
  const edges = [...joined.values()].map((group) => {
    const [from, to] = ends(group[0]);
    const { inferred } = group[0];
    const reasons = [...new Set(group.map((each) => each.reason))];
    const told = (link) => [pathButton(link.waiter), " waits for ", pathButton(link.awaited), reasonOf(link)];
    return {
      from,
      to,
      arrow: true,
      look: inferred ? "inferred" : "written",
      tip: `${to.name} waits for ${from.name}: ${reasons.slice(0, 5).join("; ")}`,
      act: () => openPanel(inferred ? "Inferred order" : "Written order", listing("", group, told)),
    };
  });
  const frames = [...new Set(drawnAs.values())].filter((each) => each.items);
  for (const frame of frames) {
    const inner = edges.filter(({ from, to }) => frame.items.includes(from) && frame.items.includes(to));
    const allBut = (end) => {
      const free = frame.items.filter((each) => !inner.some((edge) => edge[end] === each));
      return free.length ? free : frame.items;
    };
    Object.assign(frame, { entries: allBut("to"), exits: allBut("from") });
  }
  const settings = "rankdir=LR; nodesep=0.3; ranksep=0.5;";
  return { items, edges: everyEdge ? edges : withoutImplied(edges, frames), settings };
}

// An inferred edge adds nothing if the other edges already put its two ends in that order.
function withoutImplied(edges, frames) {
  // A frame starts before its contents and ends after them. A card is a single vertex.
  const ends = new Map(frames.map((frame) => [frame, Symbol()]));
  const end = (item) => ends.get(item) ?? item;
  const steps = [
    ...edges.map((edge) => ({ edge, from: end(edge.from), to: edge.to })),
    ...frames.flatMap((frame) => frame.items.flatMap((each) => [
      { from: frame, to: each },
      { from: end(each), to: end(frame) },
    ])),
  ];
  const stepsFrom = groupBy(steps, (each) => each.from);
  const implied = new Set();
  for (const edge of edges.filter((each) => each.look === "inferred")) {
    implied.add(edge);
    const reached = new Set([end(edge.from)]);
    for (const moment of reached) {
      for (const step of stepsFrom.get(moment) ?? []) if (!implied.has(step.edge)) reached.add(step.to);
    }
    if (!reached.has(edge.to)) implied.delete(edge);
  }
  return edges.filter((each) => !implied.has(each));
}

function graphView() {
  let folding = new Folding();
  const toggle = (path) => {
    if (!folding.open.delete(path)) folding.open.add(path);
    diagram.draw(path);
  };
  const refold = (limit) => {
    folding = new Folding();
    folding.unfold(limit);
    diagram.draw();
  };
  let everyEdge = false;
  const implied = button("Implied edges", () => {
    implied.setAttribute("aria-pressed", (everyEdge = !everyEdge));
    diagram.draw();
  }, { "aria-pressed": false, title: "Also draw inferred edges that follow from the others" });
  const tools = [button("Fold all", () => refold(0)), button("Unfold", () => refold(MOST_CARDS))];
  const diagram = new Diagram(
    () => graphScene(folding, toggle, everyEdge),
    data.swept
      ? { note: "Arrows run in the order of deletion" }
      : { written: "Written", inferred: "Inferred", note: "Arrows run in the order of creation" },
    [links.some((each) => each.inferred) && implied, contents.size > 1 && tools],
  );
  folding.unfold(CARDS_AT_FIRST);
  for (const path of failures) folding.reveal(path);
  return {
    element: diagram.element,
    show(path) {
      const isStale = resources.has(path) && folding.revealWithNeighbours(path);
      diagram.show(path ?? (diagram.svgRoot ? null : failures[0]), isStale);
    },
  };
}
