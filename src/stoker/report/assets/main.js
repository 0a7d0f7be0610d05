// The tabs, the search box and the theme. A view is built when its tab is first chosen.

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
  tab.view.show(selection.path);
}

function searchBox() {
  const paths = [...new Set([...resources.keys(), ...changesOf.keys(), ...spansOf.keys()])];
  const matching = () => {
    const wanted = box.value.trim().toLowerCase();
    const text = (path) => [path, resources.get(path)?.type, resources.get(path)?.physical_id].join("\n");
    const found = wanted ? paths.filter((path) => text(path).toLowerCase().includes(wanted)) : [];
    return [...new Set([...found.filter((path) => path.toLowerCase() === wanted), ...found])];
  };
  const box = html("input", {
    type: "search",
    placeholder: "Find a name, type or ID   /",
    "aria-label": "Find a resource",
    oninput() {
      const found = matching();
      if (box.value) openPanel(`${number(found.length)} found`, listing("", found, pathButton));
      else closePanel();
    },
    onkeydown(event) {
      const [best] = matching();
      if (event.key === "Enter" && best) select(best);
      if (event.key === "ArrowDown") panel.querySelector(".link")?.focus();
    },
  });
  return box;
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
  selection.listeners.push((path) => current.view.show(path));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") closePanel();
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.select();
    }
  });
  const isOnlyPlanned = data.changes?.some(({ action }) => action !== "create") && !data.runs.length;
  const first = data.swept ? "objects" : isOnlyPlanned ? "changes" : "";
  const named = (name) => tabs.find((each) => each.page.id === name);
  choose(named(location.hash.slice(1)) ?? named(first) ?? tabs[0]);
}

document.getElementById("scriptless").remove();
document.getElementById("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
});
for (const link of document.querySelectorAll("[data-resource]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    if (tabs.length) select(link.dataset.resource);
  });
}
if (tabs.length) showViews();
