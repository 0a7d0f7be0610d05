// The page's data, indexed.

const data = JSON.parse(document.getElementById("data").textContent);
const resources = new Map(data.resources.map((each) => [each.path, each]));
const outgoing = new Map(data.outgoing.map((each) => [each.path, each]));
const deviceOf = new Map(data.devices.map((each) => [each.resource, each]));
const links = data.links.map(([waiter, awaited, reason, inferred]) => ({
  waiter: data.resources[waiter].path,
  awaited: data.resources[awaited].path,
  reason: data.reasons[reason],
  inferred,
}));
const linked = new Set(data.links.map(([waiter, awaited]) => `${waiter} ${awaited}`));
for (const [waiters, awaitedByAll, reason] of data.link_groups) {
  for (const waiter of waiters) {
    for (const awaited of awaitedByAll) {
      if (linked.has(`${waiter} ${awaited}`)) continue;
      linked.add(`${waiter} ${awaited}`);
      links.push({ waiter: data.resources[waiter].path, awaited: data.resources[awaited].path, reason, inferred: true });
    }
  }
}
const linksFrom = groupBy(links, (each) => each.waiter);
const linksTo = groupBy(links, (each) => each.awaited);
const changesOf = groupBy(data.changes?.filter((each) => each.resource) ?? [], (each) => each.resource);
const spansOf = groupBy(data.runs.flatMap((run) => run.spans), (each) => each.resource);
const knownPaths = new Set([...resources.keys(), ...changesOf.keys(), ...spansOf.keys()]);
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

const ownRisks = (path) => [...(changesOf.get(path) ?? []), sweptAt(path)].flatMap((row) => row?.risks ?? []);

// A nested stack or group has the risks of everything inside it.
const risksAt = new Map();
for (const path of knownPaths) {
  for (let holder = path; holder && ownRisks(path).length; holder = holder.replace(/\/?[^/]*$/, "")) {
    risksAt.set(holder, new Set([...(risksAt.get(holder) ?? []), ...ownRisks(path)]));
  }
}
const risksOf = (path) => Object.keys(data.risks).filter((risk) => risksAt.get(path)?.has(risk));
