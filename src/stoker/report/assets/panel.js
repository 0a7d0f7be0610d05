// The panel beside the current view, the selection, and the parts that fill the panel.

const panel = html("aside", { hidden: "", tabindex: -1, "aria-label": "Details" });
const selection = { path: null, opener: null, listeners: [] };
const LISTED_AT_ONCE = 1000;
// page.css has the same width.
const phone = matchMedia("(max-width: 720px)");

function openPanel(title, ...body) {
  const hadFocus = panel.contains(document.activeElement);
  if (!hadFocus) selection.opener = document.activeElement;
  const close = button("×", closePanel, { class: "close", "aria-label": "Close" });
  panel.replaceChildren(html("div", {}, close, html("h2", {}, title), body));
  panel.hidden = false;
  panel.scrollTop = 0;
  if (hadFocus) panel.focus();
  // On a phone the panel is below the view, and both fit the screen only without the header.
  if (phone.matches) document.querySelector("nav").scrollIntoView();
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
const riskBadges = (risks) => risks.map((risk) => html("span", { class: `badge risk ${risk}` }, data.risks[risk]));
const pathWithRisks = (path) => [pathButton(path), riskBadges(risksOf(path))];

function listing(title, items, render) {
  if (!items?.length) return null;
  const list = html("ul");
  const showMore = () => {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + LISTED_AT_ONCE).map((item) => html("li", {}, render(item))));
    const rest = items.length - list.childElementCount;
    Object.assign(more, { hidden: !rest, textContent: `Show more (${number(rest)} left)` });
  };
  const more = button("", showMore);
  showMore();
  return [title && html("h3", {}, title), list, more];
}

function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value);
  return html("dl", {}, known.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}
