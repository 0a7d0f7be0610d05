// The timeline: when each resource was worked on, what it waited for, and the critical path.

const pausedFor = (span) => span.pauses.reduce((sum, [start, end]) => sum + end - start, 0);

function waitStory({ after, whole, via, why }) {
  const awaited = whole ? ["all of ", pathButton(whole)] : pathButton(after);
  return html(
    "p",
    {},
    via ? [pathButton(via), " waited for "] : "After ",
    awaited,
    why && ` (${why})`,
    whole && [", where ", pathButton(after), " ended last"],
  );
}

function spanStory(span) {
  const moments = [
    ...span.pauses.map(([start, end]) => [start, "quiet", `Paused for ${duration(end - start)} between batches (the group's pause_time)`]),
    ...span.waits.map(([time, what]) => [time, "quiet", `Waited for ${what}`]),
    ...span.retries.map(([time, why]) => [time, "retried", `Retried: ${why}`]),
  ].sort(([a], [b]) => a - b);
  const took = `${duration(span.end - span.start)}, from ${duration(span.start)}`;
  return [
    html("strong", {}, span.state),
    html("p", {}, took, span.critical && ", on the critical path"),
    span.after && waitStory(span),
    moments.map(([time, look, text]) => html("p", { class: look }, `${duration(time)}: ${text}`)),
  ];
}

// Each tick is a time and its label. All labels use one unit, so that they stay short.
function ticksUpTo(seconds) {
  const steps = [0.01, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
  const step = steps.find((each) => seconds / each <= 6) ?? seconds / 6;
  const label = (time) => (step < 1 ? duration(time) : step < 60 ? `${time} s` : `${Math.round(time / 60)} min`);
  const times = Array.from({ length: Math.floor((seconds * 0.95) / step) + 1 }, (_, n) => n * step);
  return times.map((time) => [time, time ? label(time) : "0"]);
}

function spanRow(span, share) {
  const notes = [
    span.state.endsWith("IN_PROGRESS") && "unfinished",
    span.retries.length > 0 && `retried ${span.retries.length} ×`,
    span.pauses.length > 0 && `pause_time ${duration(pausedFor(span))}`,
    span.after && `after ${span.whole ? `all of ${span.whole}` : span.after}${span.why && ` (${span.why})`}`,
    span.waits.length > 0 && `waited for ${span.waits.at(-1)[1]}`,
  ].filter(Boolean).join(" · ");
  const extent = (from, to) => ({ left: share(from), width: share(to - from) });
  const look = classes("row", span.critical && "critical", hasFailed(span) && "failed");
  return html(
    "button",
    { type: "button", class: look, tabindex: -1, onclick: () => select(span.resource) },
    html("span", { class: "who", title: span.resource }, span.resource),
    html("span", { class: "quiet" }, hasFailed(span) ? "failed" : span.state.split("_")[0].toLowerCase()),
    html(
      "span",
      { class: "track" },
      html("i", { class: "queued", style: extent(0, span.after ? span.start : 0) }),
      span.pauses.map(([start, end]) => html("i", { class: "pause", title: "pause_time", style: extent(start, end) })),
      html("i", { class: "work", style: extent(span.start, span.end) }),
      span.retries.map(([time, why]) => html("i", { class: "retry", title: why, style: { left: share(time) } })),
    ),
    html("span", { class: "took" }, duration(span.end - span.start)),
    html("span", { class: "quiet notes", title: notes }, notes),
  );
}

function timelineView() {
  const rows = new Map();
  const sections = data.runs.map(({ state, seconds, spans, interrupted }) => {
    const total = Math.max(seconds, 0.001);
    const share = (time) => `${(100 * time) / total}%`;
    const ticks = ticksUpTo(total).map(([time, label]) => html("span", { style: { left: share(time) } }, label));
    const heading = html("h2", {}, interrupted ? `Interrupted after ${duration(seconds)}` : `${state} in ${duration(seconds)}`);
    const ordered = [...spans].sort((a, b) => a.start - b.start);
    for (const span of ordered) rows.set(span, spanRow(span, share));
    return html(
      "section",
      {},
      html("div", { class: "axis" }, heading, html("span", { class: "track" }, ticks)),
      ordered.map((span) => rows.get(span)),
      !spans.length && html("p", { class: "empty" }, "No resource needed any work."),
    );
  });
  const list = html("div", { class: "list" }, sections);
  const showOnly = (isWanted) => {
    for (const [span, row] of rows) Object.assign(row, { hidden: !isWanted(span), tabIndex: -1 });
    list.querySelector(".row:not([hidden])")?.setAttribute("tabindex", 0);
    for (const [each, test] of filters) each.setAttribute("aria-pressed", test === isWanted);
  };
  const filters = Object.entries({
    all: () => true,
    "critical path": (span) => span.critical,
    retried: (span) => span.retries.length > 0,
    failed: hasFailed,
  }).flatMap(([name, test]) => {
    const found = [...rows.keys()].filter(test).length;
    return found || name === "all" ? [[button(`${name} ${number(found)}`, () => showOnly(test)), test]] : [];
  });
  showOnly(filters[0][1]);
  rove(list, ".row:not([hidden])", nextInList);
  const keys = { critical: "Critical path", work: "Other work", retry: "Retry" };
  if ([...rows.keys()].some((span) => span.pauses.length)) keys.pause = "Pause between batches";
  const legend = Object.entries(keys).map(([look, text]) => html("span", { class: `key ${look}` }, text));
  const bar = html("div", { class: "bar" }, legend, html("span", { class: "gap" }), filters.map(([each]) => each));
  return {
    element: html("div", { class: "sheet timeline" }, bar, list),
    show(path) {
      for (const each of list.querySelectorAll(".selected")) each.classList.remove("selected");
      const chosen = (spansOf.get(path) ?? []).map((span) => rows.get(span));
      for (const each of chosen) each.classList.add("selected");
      if (!chosen.includes(document.activeElement)) chosen[0]?.scrollIntoView({ block: "nearest" });
    },
  };
}
