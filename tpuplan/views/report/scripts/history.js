// The history, the newest change first: all of it, and what it says of one slice.
function eventRow([name, event, cause]) {
  // A note has no event, and its sentence names the slice itself.
  return make("li", {}, event && [sliceLink(name), " ", tag(event), " "], cause);
}

function historyEntry(entry) {
  const tally = [...grouped(entry.events.filter(([, event]) => event), ([, event]) => event)]
    .map(([event, its]) => `${its.length.toLocaleString("en")} ${event === "waits" ? "waiting" : event}`);
  const said = tally.join(", ") || entry.events[0]?.[2] || "no slice changed";
  const details = make("details", {}, make("summary", {}, entry.heading, " ", aside(`(${said})`)));
  details.addEventListener("toggle", () => {
    const list = make("ul", { class: "rows" });
    const arrivalsLast = [...entry.events].sort((a, b) => (a[1] === "placed") - (b[1] === "placed"));
    details.append(make("div", {}, list, paged(list, arrivalsLast, eventRow, 20)));
  }, { once: true });
  return details;
}

function drawHistory() {
  const list = make("div");
  fill(find("#history > div"),
    list,
    paged(list, data.history, historyEntry, 10),
    !data.history.length && hint("No change is recorded. Unless the fleet file turns the history off, the next one is."),
    data.earlierChanges && hint(make("code", {}, "tpuplan log"), ` has ${counted(data.earlierChanges, "earlier change")}.`),
    data.tornLines && hint(`Passed over: ${counted(data.tornLines, "torn line")} of history.jsonl.`));
  find("#history").hidden = false;
}

const belongsTo = (name, member) => member === name || member.split("/")[0] === name;

function historyOf(name) {
  const events = data.history.flatMap((entry) =>
    entry.events.filter(([member]) => belongsTo(name, member)).map((event) => [entry, event]));
  const list = make("ul", { class: "rows" });
  const row = ([entry, [member, event, cause]]) => make("li", {},
    make("p", { class: "aside" }, entry.heading),
    make("p", {}, member !== name && `${member} `, event && [tag(event), " "], cause));
  return events.length && [make("h3", {}, "History"), list, paged(list, events, row, 5)];
}
