// The page's address holds the tab, the selected resource and the filter, so a link or a reload keeps them.
// Its form is #changes?resource=web/2/server&show=data_loss.

function readAddress() {
  const [tab, query] = location.hash.slice(1).split("?");
  const fields = new URLSearchParams(query);
  return { tab, resource: fields.get("resource"), show: fields.get("show") };
}

function writeAddress({ tab, ...fields }) {
  const given = Object.entries(fields).filter(([, value]) => value);
  const query = new URLSearchParams(given).toString().replaceAll("%2F", "/");
  const hash = `#${tab}${query && "?"}${query}`;
  if (hash !== location.hash) history.replaceState(null, "", hash);
}
