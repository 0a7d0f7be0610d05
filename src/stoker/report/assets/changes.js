// The plan's differences, and the objects of a sweep.

const LINE_LOOKS = { "+": "added", "-": "removed", "@": "quiet", " ": "" };
const MOST_OPEN = 25;

const mannerOf = ({ action, label }) => html("span", { class: `badge ${action}` }, label);
const exposureLines = ({ exposure }) => exposure.map((text) => html("p", { class: "exposed" }, `This change ${text}.`));

function changeBody({ notes, properties }) {
  const line = ([sign, text]) =>
    html("div", { class: LINE_LOOKS[sign] }, { "@": `⋮ ${text}`, " ": text }[sign] ?? `${sign} ${text}`);
  const property = ({ name, remark, lines }) => [
    html("dt", {}, name, remark && html("em", {}, remark)),
    html("dd", {}, lines.map(line)),
  ];
  return html(
    "div",
    { class: "difference" },
    notes.map((note) => html("p", { class: "quiet" }, note)),
    html("dl", {}, properties.map(property)),
  );
}

// An expandable row. Its content is built on opening, because there may be thousands of rows.
function entry(heading, body, isOpen) {
  const element = html("details", { class: "entry" }, html("summary", { tabindex: -1 }, heading));
  const fill = () => element.childElementCount === 1 && element.append(body());
  const open = () => {
    element.open = true;
    fill();
  };
  element.addEventListener("toggle", fill);
  if (isOpen) open();
  return { element, open };
}

const detailsButton = (path) => path && button("Details", () => select(path), { class: "link" });

// Each row is an entry with a `path`, a `category` and `risks`. Each category and each risk gets a filter.
function listView(rows, nothing) {
  const list = html("div", { class: "list" });
  const rowsBy = new Map([
    ["", rows],
    ...groupBy(rows, (row) => row.category),
    ...Object.keys(data.risks).map((risk) => [risk, rows.filter((row) => row.risks.includes(risk))]),
  ].filter(([, matching]) => matching.length));
  const buttons = new Map([...rowsBy].map(([name, matching]) => {
    const label = `${data.risks[name]?.replace(/^./, (first) => first.toLowerCase()) ?? (name || "all")} ${number(matching.length)}`;
    const choose = () => {
      view.filterBy(name);
      rememberView();
    };
    return [name, button(label, choose, { class: name in data.risks ? `risk ${name}` : null })];
  }));
  const view = {
    element: html("div", { class: "sheet" }, rows.length > 0 && html("div", { class: "bar" }, [...buttons.values()]), list),
    filter: "",
    filterBy(name) {
      view.filter = rowsBy.has(name) ? name : "";
      for (const [other, element] of buttons) element.setAttribute("aria-pressed", other === view.filter);
      const shown = rowsBy.get(view.filter)?.map((row) => row.element) ?? [html("p", { class: "empty" }, nothing)];
      list.replaceChildren(html("div", {}, shown));
      list.querySelector("summary")?.setAttribute("tabindex", 0);
    },
    show(path) {
      const chosen = path ? rows.filter((row) => row.path === path) : [];
      for (const { element } of rows) element.classList.remove("selected");
      if (chosen.length && !chosen.some(({ element }) => element.isConnected)) view.filterBy("");
      for (const row of chosen) {
        row.element.classList.add("selected");
        row.open();
      }
      chosen.find(({ element }) => element.isConnected)?.element.scrollIntoView({ block: "nearest" });
    },
  };
  view.filterBy("");
  rove(list, "summary", nextInList);
  return view;
}

function changesView() {
  let opened = 0;
  const rows = data.changes.map((change) => {
    const { action, resource, risks } = change;
    const heading = [
      mannerOf(change),
      html("strong", {}, change.title),
      html("span", { class: "quiet" }, change.type),
      riskBadges(risks),
      html("span", { class: "gap" }),
      html("span", { class: "quiet" }, change.position),
    ];
    const body = () => html("div", { class: "body" }, exposureLines(change), changeBody(change), detailsButton(resource));
    const isOpen = (risks.length > 0 || !["create", "delete"].includes(action)) && ++opened <= MOST_OPEN;
    return { ...entry(heading, body, isOpen), path: resource, category: action, risks };
  });
  return listView(rows, "No changes.");
}

function sweepView() {
  const tones = { planned: "delete", deleted: "good", blocked: "bad", failed: "bad" };
  const pathOf = new Map([...resources.keys()].map((path) => [sweptAt(path), path]));
  const rows = data.swept.map((swept) => {
    const { kind, id, name, why, fate, reason, step, risks } = swept;
    const category = fate.replace("_", " ");
    const heading = [
      html("span", { class: classes("badge", tones[fate]) }, category),
      html("strong", {}, name || id),
      html("span", { class: "quiet" }, kind),
      riskBadges(risks),
      html("span", { class: "gap" }),
      html("span", { class: "quiet" }, reason || (step && `step ${step}`)),
    ];
    const path = pathOf.get(swept);
    const body = () => html("div", { class: "body difference" }, facts({ ID: id, Selected: why, Left: reason }), detailsButton(path));
    return { ...entry(heading, body, false), path, category, risks };
  });
  return listView(rows, "Nothing was selected.");
}
