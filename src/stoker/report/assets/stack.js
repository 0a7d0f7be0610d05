// The page's data, indexed, and the panel with the details of one resource.

const data = JSON.parse(document.getElementById("data").textContent);
const resources = new Map(data.resources.map((each) => [each.path, each]));
const links = data.links.map(([waiter, awaited, reason, inferred]) => ({
  waiter: data.resources[waiter].path,
  awaited: data.resources[awaited].path,
  reason: data.reasons[reason],
  inferred,
}));
const linksFrom = groupBy(links, (each) => each.waiter);
const linksTo = groupBy(links, (each) => each.awaited);
const changesOf = groupBy(data.changes ?? [], (each) => each.resource);
const spansOf = groupBy(data.runs.flatMap((run) => run.spans), (each) => each.resource);
const sweptById = new Map(data.swept?.map((each) => [`${each.kind} ${each.id}`, each]));
const sweptAt = (path) => sweptById.get(`${resources.get(path)?.type} ${resources.get(path)?.physical_id}`);

const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);
const shortType = (type) => type.replace(/^OS::/, "").replace(/^.*\//, "");
const hasFailed = (each) => each.state.endsWith("FAILED");

function scopeOf(path) {
  const scope = path.slice(0, Math.max(0, path.lastIndexOf("/")));
  return resources.has(scope) ? scope : "";
}

const contents = groupBy(data.resources, (each) => scopeOf(each.path));

const FATE_MARKS = { planned: "delete", skipped: "skipped", blocked: "failed", failed: "failed" };

// A card's status: the plan's action before a run, and only problems after a run.
function markOf(path) {
  const resource = resources.get(path);
  if (!resource) return "";
  if (sweptAt(path)) return FATE_MARKS[sweptAt(path).fate] ?? "";
  if (hasFailed(resource) || spansOf.get(path)?.some(hasFailed)) return "failed";
  if (data.runs.length) return resource.state ? "" : "unstarted";
  return changesOf.get(path)?.[0].action ?? "";
}

const panel = html("aside", { hidden: "", tabindex: -1, "aria-label": "Details" });
const selection = { path: null, opener: null, listeners: [] };
const MOST_LISTED = 200;

function openPanel(title, ...body) {
  if (!panel.contains(document.activeElement)) selection.opener = document.activeElement;
  const hadFocus = panel.contains(document.activeElement);
  const close = button("×", closePanel, { class: "close", "aria-label": "Close" });
  panel.replaceChildren(html("div", {}, close, html("h2", {}, title), body));
  panel.hidden = false;
  panel.scrollTop = 0;
  if (hadFocus) panel.focus();
}

function closePanel() {
  if (panel.contains(document.activeElement)) selection.opener?.focus();
  panel.hidden = true;
  announce(null);
}

function announce(path) {
  selection.path = path;
  for (const listener of selection.listeners) listener(path);
}

const pathButton = (path) => button(path, () => select(path), { class: "link" });

function listing(title, items, render) {
  if (!items?.length) return null;
  const rest = items.length - MOST_LISTED;
  return [
    title && html("h3", {}, title),
    html(
      "ul",
      {},
      items.slice(0, MOST_LISTED).map((each) => html("li", {}, render(each))),
      rest > 0 && html("li", { class: "quiet" }, `and ${number(rest)} more, which search finds`),
    ),
  ];
}

function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value);
  return html("dl", {}, known.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

const reasonOf = (link) =>
  html("p", { class: link.inferred ? "inferred" : "quiet" }, link.inferred && "Inferred: ", link.reason);

function select(path) {
  const resource = resources.get(path);
  const device = data.devices.find((each) => each.resource === path);
  const scope = scopeOf(path);
  openPanel(
    path,
    resource?.reason && html("p", { class: "trouble" }, resource.reason),
    facts({
      Type: resource?.type ?? changesOf.get(path)?.[0].type,
      State: resource?.state || sweptAt(path)?.fate.replace("_", " "),
      Selected: sweptAt(path)?.why,
      Left: sweptAt(path)?.reason,
      ID: resource?.physical_id,
      Template: resource?.position,
      In: scope && pathButton(scope),
      Details: device?.details.join(", "),
      "Floating IP": device?.floating_ips.join(", "),
    }),
    listing("Waits for", linksFrom.get(path), (each) => [pathButton(each.awaited), reasonOf(each)]),
    listing(data.swept ? "Goes before" : "Needed by", linksTo.get(path), (each) => [pathButton(each.waiter), reasonOf(each)]),
    listing("Holds", contents.get(path), (each) => pathButton(each.path)),
    listing("Work", spansOf.get(path), spanStory),
    listing("Plan", changesOf.get(path), (each) => [mannerOf(each), changeBody(each)]),
  );
  announce(path);
}
