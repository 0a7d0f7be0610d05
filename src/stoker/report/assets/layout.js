// Computes the layout with Graphviz, in a web worker. Graphviz gets only numbers, never users' text.

function layOutInWorker() {
  let graphviz;
  onmessage = async ({ data: { id, library, source } }) => {
    if (library) {
      const bytes = Uint8Array.from(atob(library), (each) => each.charCodeAt(0));
      const url = URL.createObjectURL(new Blob([bytes], { type: "text/javascript" }));
      graphviz = import(url).then((module) => module.Graphviz.load());
      return;
    }
    try {
      postMessage({ id, result: JSON.parse((await graphviz).layout(source, "json0", "dot")) });
    } catch (error) {
      postMessage({ id, error: String(error) });
    }
  };
}

const requests = [];
let worker;

function runGraphviz(source) {
  if (!worker) {
    worker = new Worker(URL.createObjectURL(new Blob([`(${layOutInWorker})()`])));
    worker.postMessage({ library: document.getElementById("graphviz").textContent });
    worker.onmessage = ({ data: { id, result, error } }) =>
      error ? requests[id].reject(new Error(error)) : requests[id].resolve(result);
    worker.onerror = () => requests.forEach((each) => each.reject(new Error("it did not start")));
  }
  return new Promise((resolve, reject) => {
    worker.postMessage({ id: requests.push({ resolve, reject }) - 1, source });
  });
}

const POINTS_PER_INCH = 72;
const MANY_EDGES = 300;

// `items` are cards, and frames with `items` of their own, among which are `entries` and `exits`.
// Each item gets a `box`, and each edge `points`.
async function layOut({ items, edges, settings }) {
  const ids = new Map();
  const declare = (item) => {
    const id = `${item.items ? "cluster" : "card"}${ids.size}`;
    ids.set(item, id);
    if (!item.items) {
      const [width, height] = [item.width, item.height].map((each) => each / POINTS_PER_INCH);
      return `${id} [width=${width}, height=${height}];`;
    }
    const roomForTitle = "x".repeat(Math.ceil(item.width / 10));
    return `subgraph ${id} { label="${roomForTitle}"; ${item.items.map(declare).join("\n")} }`;
  };
  // An edge of a frame is cut off at its border. Invisible edges keep the whole frame on one side of the other end.
  const ends = (item, side) => (item.items ? item[side].flatMap((each) => ends(each, side)) : [ids.get(item)]);
  const connect = ({ from, to, weight = 1 }, index) => {
    const [tails, heads] = [ends(from, "exits"), ends(to, "entries")];
    const [tail, head] = [tails[tails.length >> 1], heads[heads.length >> 1]];
    const cuts = `${from.items ? `ltail=${ids.get(from)}` : ""} ${to.items ? `lhead=${ids.get(to)}` : ""}`;
    const unseen = [
      ...tails.filter((each) => each !== tail).map((each) => `${each} -> ${head}`),
      ...heads.filter((each) => each !== head).map((each) => `${tail} -> ${each}`),
    ];
    const seen = `${tail} -> ${head} [id=${index} weight=${weight} ${cuts}];`;
    return [seen, ...unseen.map((each) => `${each} [style=invis];`)].join("\n");
  };
  const hurry = edges.length > MANY_EDGES ? "nslimit=1; mclimit=0.1; splines=line;" : "";
  const result = await runGraphviz(`digraph {
    compound=true; newrank=true; fontsize=20; ${settings} ${hurry}
    node [shape=box, fixedsize=true, label=""]; edge [arrowhead=none];
    ${items.map(declare).join("\n")}
    ${edges.map(connect).join("\n")}
  }`);

  const numbers = (text) => text.split(",").map(Number);
  const [, , width, height] = numbers(result.bb);
  const placed = new Map(result.objects.map((each) => [each.name, each]));
  for (const [item, id] of ids) {
    if (item.items) {
      const [left, bottom, right, top] = numbers(placed.get(id).bb);
      item.box = { x: left, y: height - top, width: right - left, height: top - bottom };
    } else {
      const [x, y] = numbers(placed.get(id).pos);
      const corner = { x: x - item.width / 2, y: height - y - item.height / 2 };
      item.box = { ...corner, width: item.width, height: item.height };
    }
  }
  for (const { id, pos } of result.edges?.filter((each) => each.id) ?? []) {
    edges[id].points = pos?.split(" ").map(numbers).map(([x, y]) => [x, height - y]);
  }
  return { width, height };
}
