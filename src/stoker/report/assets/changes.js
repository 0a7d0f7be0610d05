// The plan's differences, and the objects of a sweep.

const HARMS = { data_loss: "Data will be lost", downtime: "Downtime", new_address: "New IP address" };
const LINE_LOOKS = { "+": "added", "-": "removed", "@": "quiet", " ": "" };
const MOST_OPEN = 25;

function mannerOf({ action, replacement, rebuild }) {
  const manner = replacement ? `replace (${replacement})` : rebuild ? "rebuild" : action;
  return html("span", { class: `badge ${action}` }, manner);
}

function changeBody(change) {
  const notes = [
    change.note,
    change.retained && "The old object stays in the cloud.",
    change.because_of.length > 0 && `Because of ${change.because_of.join(", ")}.`,
  ];
  const line = ([sign, text]) =>
    html("div", { class: LINE_LOOKS[sign] }, { "@": `⋮ ${text}`, " ": text }[sign] ?? `${sign} ${text}`);
  const property = ({ name, forces_replacement, lines }) => [
    html("dt", {}, name, forces_replacement && html("em", {}, "forces replacement")),
    html("dd", {}, lines.map(line)),
  ];
  return html(
    "div",
    { class: "difference" },
    notes.filter(Boolean).map((note) => html("p", { class: "quiet" }, note)),
    html("dl", {}, change.properties.map(property)),
  );
}

// An expandable row. Its content is built on opening, because there may be thousands of rows.
function entry(heading, body, isOpen) {
  const element = html("details", { class: "entry" }, html("summary", { tabindex: -1 }, heading));
  const fill = () => element.childElementCount === 1 && element.append(body());
  element.addEventListener("toggle", fill);
  if ((element.open = isOpen)) fill();
  return element;
}

// `rows` are pairs of a category and an element. Each category gets a filter button.
function listView(rows, nothing) {
  const list = html("div", { class: "list" }, rows.map(([, element]) => element));
  if (!rows.length) list.append(html("p", { class: "empty" }, nothing));
  const choose = (category, chosen) => {
    for (const each of filters) each.setAttribute("aria-pressed", each === chosen);
    const shown = rows.filter(([each]) => !category || each === category).map(([, each]) => each);
    list.replaceChildren(html("div", {}, shown));
    shown[0].firstChild.tabIndex = 0;
  };
  const filters = [["", rows], ...groupBy(rows, ([category]) => category)].map(([category, each]) =>
    button(`${category || "all"} ${number(each.length)}`, ({ target }) => choose(category, target)),
  );
  if (rows.length) choose("", filters[0]);
  rove(list, "summary", nextInList);
  return html("div", { class: "sheet" }, rows.length > 0 && html("div", { class: "bar" }, filters), list);
}

function changesView() {
  let opened = 0;
  const elements = new Map();
  const rows = data.changes.map((change) => {
    const heading = [
      mannerOf(change),
      html("strong", {}, change.resource),
      html("span", { class: "quiet" }, change.type),
      change.harms.map((harm) => html("span", { class: `badge harm ${harm}` }, HARMS[harm] ?? harm)),
      html("span", { class: "gap" }),
      html("span", { class: "quiet" }, change.position),
    ];
    const isOpen = ["update", "replace"].includes(change.action) && ++opened <= MOST_OPEN;
    elements.set(change.resource, entry(heading, () => changeBody(change), isOpen));
    return [change.action, elements.get(change.resource)];
  });
  return {
    element: listView(rows, "No changes."),
    show: (path) => elements.get(path)?.scrollIntoView({ block: "nearest" }),
  };
}

function sweepView() {
  const tones = { planned: "delete", deleted: "good", blocked: "bad", failed: "bad" };
  const elements = new Map();
  const rows = data.swept.map((swept) => {
    const { kind, id, name, why, fate, reason, step, loses_data } = swept;
    const said = fate.replace("_", " ");
    const heading = [
      html("span", { class: classes("badge", tones[fate]) }, said),
      html("strong", {}, name || id),
      html("span", { class: "quiet" }, kind),
      loses_data && fate === "planned" && html("span", { class: "badge harm data_loss" }, HARMS.data_loss),
      html("span", { class: "gap" }),
      html("span", { class: "quiet" }, reason || (step && `step ${step}`)),
    ];
    const body = () => html("div", { class: "difference" }, facts({ ID: id, Selected: why, Left: reason }));
    elements.set(swept, entry(heading, body, false));
    return [said, elements.get(swept)];
  });
  return {
    element: listView(rows, "Nothing was selected."),
    show: (path) => elements.get(sweptAt(path))?.scrollIntoView({ block: "nearest" }),
  };
}
