// The tabs and the theme. A view is built when its tab is first chosen.

const tabs = [
  ["Network", data.devices.length, networkView],
  ["Dependencies", data.resources.length, graphView],
  ["Changes", data.changes, changesView],
  ["Objects", data.swept, sweepView],
  ["Timeline", data.runs.length, timelineView],
].filter(([, isWanted]) => isWanted).map(([name, , make]) => ({ name, make }));
let current;

function choose(tab) {
  current = tab;
  for (const each of tabs) {
    each.button.setAttribute("aria-selected", each === tab);
    each.button.tabIndex = each === tab ? 0 : -1;
    each.page.hidden = each !== tab;
  }
  if (!tab.view) {
    tab.view = tab.make();
    tab.page.append(tab.view.element);
  }
  showSelection();
}

function showSelection() {
  current.view.show(selection.path);
  rememberView();
}

function rememberView() {
  writeAddress({ tab: current.page.id, resource: selection.path, show: current.view.filter });
}

function followAddress() {
  const { tab, resource, show } = readAddress();
  const named = (name) => tabs.find((each) => each.page.id === name);
  const needsReview = !data.runs.length && data.changes?.some(({ action, risks }) => risks.length || !["create", "output"].includes(action));
  const onlyOutputs = !data.runs.length && data.changes?.length && data.changes.every(({ action }) => action === "output");
  const first = named(data.swept ? "objects" : needsReview || onlyOutputs ? "changes" : "") ?? tabs[0];
  const isKnown = knownPaths.has(resource);
  selection.path = isKnown ? resource : null;
  panel.hidden = !isKnown;
  choose(named(tab) ?? current ?? first);
  current.view.filterBy?.(show);
  if (isKnown) select(resource);
  rememberView();
}

function showViews() {
  for (const tab of tabs) {
    const id = tab.name.toLowerCase();
    tab.page = html("div", { id, role: "tabpanel", "aria-label": tab.name });
    tab.button = button(tab.name, () => choose(tab), { role: "tab", "aria-controls": id });
    tab.button.addEventListener("focus", () => tab === current || choose(tab));
  }
  const tablist = html("div", { role: "tablist" }, tabs.map((each) => each.button));
  const search = searchBox();
  rove(tablist, "[role=tab]", nextInList);
  rove(panel, ".link", nextInList);
  document.body.append(html("nav", {}, tablist, search), html("main", {}, tabs.map((each) => each.page), panel));
  selection.listeners.push(showSelection);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") closePanel();
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.select();
    }
  });
  addEventListener("hashchange", followAddress);
  followAddress();
}

document.getElementById("scriptless").remove();
document.getElementById("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
});
if (tabs.length) showViews();
