// A canvas of cards and edges, which pans, zooms and can be navigated with the arrow keys.

const MARGIN = 28;
const WIDEST_TEXT = 250;
const SIGNS = { create: "+", update: "~", replace: "±", delete: "−", failed: "!" };
const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, isTitle) {
  ruler.font = `${isTitle ? "600 13px" : "11px"} system-ui, sans-serif`;
  return Math.ceil(ruler.measureText(text).width);
}

// Drops the random parts of a generated name first. Other long names differ at their ends, so the middle is cut.
function fitted(text, isTitle) {
  const fits = (each) => each.length <= 80 && textWidth(each, isTitle) <= WIDEST_TEXT;
  const shorter = text.replaceAll(/-[a-z2-9]{12}(?=[- ]|$)/g, "…");
  const whole = [text, shorter].find(fits);
  if (whole !== undefined) return whole;
  const letters = [...shorter];
  let keep = Math.min(letters.length, 80);
  const cut = () => `${letters.slice(0, keep >> 1).join("")}…${letters.slice(-(keep >> 1)).join("")}`;
  while (keep > 4 && textWidth(cut(), isTitle) > WIDEST_TEXT) keep -= 2;
  return cut();
}

// `key` identifies the card across redraws, and `act` handles a click or Enter.
function card({ title, lines = [], highlight = "", ...rest }) {
  const shown = [...lines, highlight].filter(Boolean).map((each) => fitted(each));
  const name = fitted(title, true);
  const widest = Math.max(textWidth(name, true), ...shown.map((each) => textWidth(each)));
  const label = [title, ...lines, highlight, rest.mark].filter(Boolean).join(", ");
  const height = 30 + 15 * shown.length;
  return { ...rest, name, label, lines: shown, highlight, width: widest + 58, height };
}

function drawCard(item) {
  const { width, height } = item.box;
  const top = (height - 15 * item.lines.length) / 2 + 4.5;
  const last = item.highlight ? item.lines.length - 1 : -1;
  return [
    item.layered && [8, 4].map((by) => svg("rect", { x: by, y: -by, width: width - 2 * by, height, rx: 9 })),
    svg("rect", { class: "face", width, height, rx: item.round ? height / 2 : 9 }),
    svg("path", { class: "icon", d: ICONS[item.icon], transform: `translate(12 ${height / 2 - 10}) scale(.84)` }),
    svg("text", { class: "name", x: 42, y: top }, item.name),
    item.lines.map((line, n) =>
      svg("text", { class: n === last ? "highlight" : "line", x: 42, y: top + 15 * (n + 1) }, line),
    ),
    SIGNS[item.mark] && [
      svg("circle", { class: "sign", cx: width - 4, cy: 4, r: 8 }),
      svg("text", { class: "sign", x: width - 4, y: 8 }, SIGNS[item.mark]),
    ],
  ];
}

function drawFrameTitle(item) {
  return [
    svg("rect", { class: "face", x: 4, y: 4, width: item.box.width - 8, height: 24, rx: 8 }),
    svg("path", { class: "icon", d: "M12 14l4 4l4-4" }),
    svg("text", { class: "name", x: 28, y: 20.5 }, item.name),
  ];
}

function nearest(items, current, key) {
  const way = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] }[key];
  if (!way) return nextInList(items, current, key);
  const centre = (each) => {
    const { x, y, width, height } = each.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const [x, y] = centre(current);
  let [best, least] = [current, Infinity];
  for (const each of items) {
    const [dx, dy] = centre(each).map((value, axis) => value - [x, y][axis]);
    const ahead = dx * way[0] + dy * way[1];
    const cost = ahead + 2 * Math.abs(dx * way[1] + dy * way[0]);
    if (ahead > 1 && cost < least) [best, least] = [each, cost];
  }
  return best;
}

class Diagram {
  // `describe` gives the items, edges and Graphviz settings as they should be now.
  constructor(describe, legend, tools = []) {
    this.describe = describe;
    this.turn = 0;
    this.cards = new Map();
    this.edges = [];
    this.canvas = html("div", { class: "canvas", tabindex: -1 });
    const zoomers = [
      button("−", () => this.zoom(this.scale / 1.25), { "aria-label": "Zoom out" }),
      button("+", () => this.zoom(this.scale * 1.25), { "aria-label": "Zoom in" }),
      button("Fit", () => this.fit()),
    ];
    const keys = Object.entries(legend).map(([look, text]) => html("span", { class: `key ${look}` }, text));
    const bar = html("div", { class: "bar" }, keys, html("span", { class: "gap" }), tools, zoomers);
    const loading = html("p", { class: "loading", role: "status" }, "Laying out the diagram…");
    this.element = html("div", { class: "diagram" }, bar, this.canvas, loading);
    rove(this.canvas, ".card", nearest);
    this.listen();
  }

  listen() {
    const { canvas } = this;
    canvas.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      const factor = { "+": 1.25, "=": 1.25, "-": 0.8 }[key];
      if (ctrlKey || metaKey) return;
      if (factor) this.zoom(this.scale * factor);
      else if (key === "0") this.fit();
    });
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(this.scale * Math.exp(-event.deltaY / 400));
    });
    canvas.addEventListener("pointermove", ({ buttons, movementX, movementY, pointerType }) => {
      if (buttons === 1 && pointerType === "mouse") canvas.scrollBy(-movementX, -movementY);
    });
  }

  // `around` is the key of a card to keep in view.
  async draw(around) {
    const turn = ++this.turn;
    const scene = this.describe();
    this.element.setAttribute("aria-busy", "true");
    const size = await layOut(scene).catch((error) => error);
    if (turn !== this.turn) return;
    const hadFocus = this.canvas.contains(document.activeElement);
    if (size instanceof Error) {
      this.canvas.replaceChildren(html("p", { class: "empty" }, `Graphviz failed: ${size.message}`));
    } else {
      this.paint(scene, size);
      // A phone shows the whole diagram at first, unless a card was asked for.
      this.fit(phone.matches && !this.cards.has(around) ? 0 : 0.7);
      this.mark(selection.path);
      const element = this.cards.get(around);
      if (element) this.centre(element);
      if (hadFocus) (element ?? this.canvas).focus();
    }
    this.element.setAttribute("aria-busy", "false");
  }

  // scrollIntoView would also scroll the page, and hide the root cause.
  centre(element) {
    const [inner, outer] = [element, this.canvas].map((each) => each.getBoundingClientRect());
    this.canvas.scrollBy(
      inner.x + inner.width / 2 - outer.x - outer.width / 2,
      inner.y + inner.height / 2 - outer.y - outer.height / 2,
    );
  }

  paint({ items, edges, route = (edge) => edge.points }, { width, height }) {
    const frames = [];
    this.cards = new Map();
    const place = (item) => {
      this.cards.set(item.key, this.cardElement(item));
      if (item.items) frames.push(svg("rect", { class: "frame", ...item.box, rx: 12 }));
      item.items?.forEach(place);
    };
    items.forEach(place);
    this.cards.values().next().value.tabIndex = 0;
    this.edges = edges.filter((each) => each.points);
    for (const edge of this.edges) edge.element = this.edgeElement(edge, route(edge));
    this.size = [width + 2 * MARGIN, height + 2 * MARGIN];
    this.svgRoot = svg(
      "svg",
      { viewBox: [-MARGIN, -MARGIN, ...this.size].join(" "), role: "group" },
      frames,
      this.edges.map((each) => each.element),
      [...this.cards.values()],
    );
    this.canvas.replaceChildren(this.svgRoot);
  }

  cardElement(item) {
    const attributes = {
      class: classes("card", item.items ? "open" : item.icon, item.mark, item.look),
      transform: `translate(${item.box.x} ${item.box.y})`,
      role: "button",
      tabindex: -1,
      "aria-label": item.label,
      "aria-expanded": item.expanded,
      onclick: item.act,
      onkeydown: (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        item.act();
      },
      onpointerenter: () => this.light(item.key),
      onpointerleave: () => this.light(selection.path),
      onfocus: () => this.light(item.key),
    };
    const body = item.items ? drawFrameTitle(item) : drawCard(item);
    return svg("g", attributes, svg("title", {}, item.label), body);
  }

  edgeElement(edge, points) {
    const d = `M${points[0]}${points.length > 2 ? "C" : "L"}${points.slice(1).join(" ")}`;
    const [[x0, y0], [x1, y1]] = [points.at(-3) ?? points[0], points.at(-1)];
    const angle = (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI;
    const transform = `translate(${x1} ${y1}) rotate(${angle})`;
    return svg(
      "g",
      { class: classes("edge", edge.look), onclick: edge.act },
      edge.tip && [svg("title", {}, edge.tip), svg("path", { class: "reach", d })],
      svg("path", { class: "stroke", d }),
      edge.arrow && svg("path", { class: "head", d: "M0 0l-7-3.5v7z", transform }),
    );
  }

  mark(key) {
    for (const [each, element] of this.cards) element.classList.toggle("selected", each === key);
    this.light(key);
  }

  light(key) {
    this.svgRoot?.classList.toggle("lit", this.cards.has(key));
    for (const { from, to, element } of this.edges) {
      element.classList.toggle("near", from.key === key || to.key === key);
    }
  }

  // Shows a card, and redraws only if new cards are needed.
  show(key, isStale) {
    if (isStale || !this.svgRoot) return this.draw(key);
    this.mark(key);
    this.cards.get(key)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  fit(least = 0.05) {
    if (!this.svgRoot) return;
    const { offsetWidth, offsetHeight } = this.canvas;
    const scale = Math.min((offsetWidth - 2) / this.size[0], (offsetHeight - 2) / this.size[1]);
    this.zoom(Math.max(least, Math.min(1.2, scale)));
  }

  zoom(scale) {
    if (!this.svgRoot) return;
    const { canvas } = this;
    const across = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
    const down = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
    this.scale = Math.max(0.05, Math.min(3, scale));
    const [width, height] = this.size.map((each) => Math.floor(each * this.scale));
    build(this.svgRoot, { width, height }, []);
    canvas.scrollTo(
      across * canvas.scrollWidth - canvas.clientWidth / 2,
      down * canvas.scrollHeight - canvas.clientHeight / 2,
    );
  }
}

// A pile: one card for many similar items. Choosing an item takes it out of the pile.
function pile(key, paths, title, line, icon) {
  const marks = groupBy(paths, markOf);
  const failed = marks.get("failed") ?? [];
  const marked = [...marks].filter(([mark]) => mark && marks.size > 1);
  return card({
    key,
    title: `${number(paths.length)} × ${title}`,
    lines: [line, marked.map(([mark, each]) => `${number(each.length)} ${mark}`).join(", ")],
    icon,
    layered: true,
    mark: failed.length ? "failed" : marks.size === 1 ? markOf(paths[0]) : "",
    act: () => {
      announce(null);
      openPanel(`${number(paths.length)} × ${title}`, listing("", [...new Set([...failed, ...paths.toSorted(inNaturalOrder)])], pathWithRisks));
    },
  });
}

// A pattern such as web/*/server, if the paths differ only in their numbers.
function someOf(names) {
  const [pattern, other] = new Set(names.map((each) => each.replaceAll(/\d+/g, "*")));
  return other || pattern === "*" ? `${names[0]} … ${names.at(-1)}` : pattern;
}

const MOST_FAILURES_APART = 5;
const failures = data.resources
  .filter((each) => !each.nested && markOf(each.path) === "failed")
  .slice(0, MOST_FAILURES_APART)
  .map((each) => each.path);
