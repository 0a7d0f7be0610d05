// The details of one resource, which are the same on every tab.

const reasonOf = (link) =>
  html("p", { class: link.inferred ? "inferred" : "quiet" }, link.inferred && "Inferred: ", link.reason);

function addressLines(addresses = []) {
  const line = ({ address, network }) =>
    html("div", {}, address, network && [" on ", resources.has(network) ? pathButton(network) : network]);
  return addresses.length > 0 && addresses.map(line);
}

function select(path) {
  const resource = resources.get(path) ?? outgoing.get(path);
  const replaced = resources.has(path) ? outgoing.get(path) : null;
  const changes = changesOf.get(path) ?? [];
  const device = deviceOf.get(path);
  const scope = scopeOf(path);
  const risks = risksOf(path);
  const atRisk = [...changesOf.keys()].filter((other) => other.startsWith(`${path}/`) && ownRisks(other).length);
  openPanel(
    path,
    risks.length > 0 && html("p", { class: "badges" }, riskBadges(risks)),
    changes.map(exposureLines),
    resource?.reason && html("p", { class: "trouble" }, resource.reason),
    facts({
      Type: resource?.type ?? changes[0]?.type,
      Name: resource?.name,
      State: resource?.state || sweptAt(path)?.fate.replace("_", " "),
      Selected: sweptAt(path)?.why,
      Left: sweptAt(path)?.reason,
      ID: resource ? resource.physical_id : changes[0]?.physical_id,
      Address: addressLines(resource?.addresses),
      "Floating IP": device?.floating_ips.join(", "),
      Replaces: replaced && [[replaced.name, replaced.physical_id].map((text) => html("div", {}, text)), addressLines(replaced.addresses)],
      Details: device?.details.filter((text) => !resource.addresses.some(({ address }) => address === text)).join(", "),
      Template: resource?.position,
      In: scope && pathButton(scope),
    }),
    listing("Work", spansOf.get(path), spanStory),
    listing("Plan", changes, (change) => [mannerOf(change), changeBody(change)]),
    listing("At risk inside", atRisk, pathWithRisks),
    listing("Waits for", linksFrom.get(path), (link) => [pathButton(link.awaited), reasonOf(link)]),
    listing(data.swept ? "Goes before" : "Needed by", linksTo.get(path), (link) => [pathButton(link.waiter), reasonOf(link)]),
    listing("Holds", contents.get(path)?.map((held) => held.path).sort(inNaturalOrder), pathButton),
  );
  announce(path);
}
