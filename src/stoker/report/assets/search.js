// The search box. It finds resources by path, name, address, type and ID, and says which of them matched.

// What a resource can be found by, as pairs of a field and its text.
function searchFields(path) {
  const of = (resource, prefix) => [
    [`${prefix}name`, resource.name],
    ...resource.addresses.map(({ address }) => [`${prefix}address`, address]),
    [`${prefix}ID`, resource.physical_id],
  ];
  const [resource, old, change] = [resources.get(path), outgoing.get(path), changesOf.get(path)?.[0]];
  const floatingIps = deviceOf.get(path)?.floating_ips.filter((text) => /\d/.test(text)) ?? [];
  return [
    ["path", path],
    ...(resource ? of(resource, "") : []),
    ...(old ? of(old, resource ? "old " : "") : []),
    ...floatingIps.map((address) => ["floating IP", address]),
    ["type", (resource ?? change)?.type],
    ["ID", change?.physical_id],
  ].filter(([, text]) => text);
}

// Lower is better. Digits in an ID match by chance, so a part of an ID comes last.
function rankOf(field, text, wanted) {
  const at = text.indexOf(wanted);
  if (at < 0) return Infinity;
  if (text === wanted) return { path: 0, type: 6, "floating IP": 2 }[field] ?? 1;
  if (field.endsWith("ID")) return at ? 9 : 8;
  if (field === "type") return 7;
  if (field === "path" && text.endsWith(`/${wanted}`)) return 2;
  const words = (whole) => ` ${whole.replaceAll(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
  if (words(text).includes(words(wanted))) return field === "path" || field.endsWith("name") ? 3 : 4;
  return 5;
}

function searchResults(index, wanted) {
  const hits = index.flatMap(({ path, fields }) => {
    const ranked = fields.map(([field, text]) => ({ path, field, text, rank: rankOf(field, text.toLowerCase(), wanted) }));
    const best = ranked.reduce((a, b) => (b.rank < a.rank ? b : a));
    return best.rank < Infinity ? [best] : [];
  });
  return hits.sort((a, b) => a.rank - b.rank);
}

function hitLine({ path, field, text }, wanted) {
  const start = text.toLowerCase().indexOf(wanted);
  const end = start + wanted.length;
  const marked = [text.slice(0, start), html("mark", {}, text.slice(start, end)), text.slice(end)];
  return [pathWithRisks(path), html("p", { class: "quiet" }, `${field}: `, marked)];
}

function searchBox() {
  // A server comes before its port, when both have the address that is searched for.
  const paths = [...knownPaths].sort((a, b) => deviceOf.has(b) - deviceOf.has(a) || inNaturalOrder(a, b));
  const index = paths.map((path) => ({ path, fields: searchFields(path) }));
  const query = () => box.value.trim().toLowerCase();
  const box = html("input", {
    type: "search",
    placeholder: "Find a name, address or ID   /",
    "aria-label": "Find a resource",
    oninput() {
      const wanted = query();
      if (!wanted) return closePanel();
      const hits = searchResults(index, wanted);
      openPanel(`${number(hits.length)} found`, listing("", hits, (hit) => hitLine(hit, wanted)));
    },
    onkeydown({ key }) {
      if (key === "ArrowDown") panel.querySelector(".link")?.focus();
      const [best] = key === "Enter" && query() ? searchResults(index, query()) : [];
      if (best) select(best.path);
    },
  });
  return box;
}
