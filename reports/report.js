// Draws the list of checks. The address holds the filters, so every view has a link of its own.
// Text reaches the page only as text nodes: no string is ever parsed as markup.
"use strict";

const PAGE_SIZE = 50;
const PREFIX = "#checks?";
const MARKS = { error: "!", fail: "✗", blocked: "–", unsupported: "–", pass: "✓" };
const HOPS = { client: "middle", server: "end" };
const VERDICTS = Object.keys(MARKS);

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const checks = new Map((data.checks ?? []).map((check) => [check.id, check]));
const isExcused = (result) => result.kind && result.kind !== "new";
const urgency = (result) => VERDICTS.indexOf(result.verdict) * 2 + (isExcused(result) ? 1 : 0);
const results = data.results.sort((a, b) => urgency(a) - urgency(b));

const FIELDS = {
  family: (result) => result.check.split("/")[0],
  verdict: (result) => result.verdict,
  binding: (result) => result.binding,
  client: (result) => result.client,
  server: (result) => result.server,
  variant: (result) => result.server.split("+")[1],
  check: (result) => result.check,
  case: (result) => result.case ?? "",
  finding: (result) => result.finding,
  subject: (result) => checks.get(result.check)?.subject,
  table: (result) => checks.get(result.check)?.any_agent && result.level === "must" && "conformance",
};
const MENUS = ["family", "verdict", "binding", "client", "server"];

const controls = new Map();
let filters = new URLSearchParams();
let matches = [];

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const pre = (text, className = "") => element("pre", { className }, text);
const link = (href, text) => element("a", { href }, text);
const milliseconds = (value) => `${value.toFixed(value < 10 ? 1 : 0)} ms`;
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

function addressOf(result) {
  const key = ["check", "case", "client", "server"].map((name) => [name, FIELDS[name](result)]);
  return PREFIX + new URLSearchParams(key);
}

function folded(title, text) {
  return text && element("details", {}, element("summary", {}, title), pre(text));
}

function timeline(exchange) {
  const headers = (all = {}) => Object.entries(all).map((entry) => entry.join(": ")).join("\n");
  const step = (when, ...content) =>
    element("li", {}, element("time", {}, when), element("div", {}, ...content));
  const after = (seconds = 0) => `+${milliseconds(seconds * 1000)}`;
  return element("ol", { className: "timeline" },
    step("sent",
      exchange.hop && element("h4", {}, capitalised(exchange.hop)),
      element("code", {}, element("b", {}, `→ ${exchange.method} `), exchange.url),
      folded("Request headers", headers(exchange.request_headers)),
      exchange.request_body && pre(exchange.request_body),
      folded("Repeat this request", exchange.command)),
    exchange.status != null && step("reply",
      element("code", {}, element("b", {}, `← ${exchange.status}`)),
      folded("Response headers", headers(exchange.response_headers))),
    (exchange.response ?? []).map((frame) => step(after(frame.seconds), pre(frame.text))),
    exchange.fault && step(after(exchange.seconds), element("b", { className: "fault" }, `✗ ${exchange.fault}`)));
}

function comparison(result) {
  const sides = ["expected", "received"].filter((side) => result[side] != null);
  return sides.length > 0 && element("div", { className: "compare" },
    sides.map((side) => element("div", {}, element("h4", {}, capitalised(side)), pre(result[side]))));
}

function facts(result) {
  const check = checks.get(result.check);
  const isFailure = result.verdict === "fail";
  const warm = result.latency?.warm_ms?.map(milliseconds).join(", ");
  const rows = {
    "Rule": check && `${check.summary} (${result.level}${check.spec && `, §${check.spec}`})`,
    "Also": result.details && pre(result.details.join("\n")),
    "Tries": result.confirmation && `failed in ${result.confirmation.failures} of ${result.confirmation.plays}`,
    "Tolerated": result.tolerated,
    "Fault": isFailure && [(FIELDS.family(result) === "chain" && HOPS[result.side]) || result.side, result.failure_kind].filter(Boolean).join(", "),
    "Hop": result.direct && [result.direct.conclusion, ...(result.direct.differences ?? [])].join(" "),
    "Hint": result.hint,
    "Fix": isFailure && !result.known && !(result.direct && result.side === "gateway") && (result.fix || check?.fix),
    "Finding": result.finding && link(`#finding-${encodeURIComponent(result.finding)}`, result.finding),
    "Blocked by": result.blocked_by,
    "Simulated": result.simulated,
    "Carriers": result.carriers && (result.carriers.join(", ") || "none"),
    "Latency": result.latency && `first ${milliseconds(result.latency.first_ms)}${warm ? `; warm ${warm}` : ""}`,
    "Log": result.log && pre(result.log),
    "Rerun": result.rerun && pre(result.rerun, "command"),
    "Link": link(addressOf(result), "Link to this result"),
  };
  return element("dl", {}, Object.entries(rows).filter(([, value]) => value)
    .flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

function row(result) {
  const tag = element("span", { className: `tag ${isExcused(result) ? `known ${result.kind}` : result.verdict}` },
    `${MARKS[result.verdict]} ${isExcused(result) ? result.kind : result.verdict}`);
  const where = [
    result.case,
    (controls.has("client") || controls.has("server")) && `${result.client} → ${result.server}`,
    !result.case?.includes(result.binding) && result.binding,
    result.simulated && "simulated",
  ];
  const what = element("span", { className: "what" },
    element("b", {}, result.check), " ",
    element("span", { className: "muted" }, where.filter(Boolean).join(" · ")),
    element("small", {}, result.message));
  const details = element("details", { open: matches.length === 1 }, element("summary", {}, tag, what));
  const fill = () => {
    const exchanges = (result.exchanges ?? []).map(timeline);
    const direct = result.direct?.exchange;
    const evidence = direct
      ? element("div", { className: "compare" },
        element("div", {}, element("h4", {}, "Through the gateway, redacted"), exchanges),
        element("div", {}, element("h4", {}, "Directly, redacted"), timeline(direct)))
      : exchanges.length > 0 && element("div", {}, element("h4", {}, "Exchange, redacted"), exchanges);
    details.append(element("div", { className: "body" }, comparison(result), evidence, facts(result)));
  };
  if (details.open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

function showMore() {
  const list = byId("list");
  const rows = matches.slice(list.childElementCount, list.childElementCount + PAGE_SIZE).map(row);
  list.append(...rows);
  byId("more").hidden = list.childElementCount === matches.length;
  return rows[0];
}

function title() {
  const [client, server] = [filters.get("client"), filters.get("server")];
  const pair = client && server ? `${client} → ${server}` : client ?? server;
  const subject = [filters.get("finding") ?? filters.get("check") ?? filters.get("table"), filters.get("subject"), filters.get("case"), filters.get("variant"), pair];
  return subject.filter(Boolean).join(" · ") || (filters.size ? "Checks" : "All checks");
}

function draw() {
  const wanted = [...filters].filter(([name]) => Object.hasOwn(FIELDS, name));
  const words = (filters.get("search") ?? "").toLowerCase();
  matches = results.filter((result) =>
    wanted.every(([name, value]) => FIELDS[name](result) === value) &&
    (!words || `${result.check} ${result.case ?? ""} ${result.message}`.toLowerCase().includes(words)));
  byId("checks-title").textContent = title();
  byId("count").textContent = `${matches.length.toLocaleString("en")} of ${results.length.toLocaleString("en")} results`;
  byId("clear").hidden = filters.size === 0;
  byId("list").replaceChildren();
  showMore();
}

function addControl(name, control) {
  control.addEventListener("input", () => {
    if (control.value) filters.set(name, control.value);
    else filters.delete(name);
    history.replaceState(null, "", PREFIX + filters);
    draw();
  });
  controls.set(name, Object.assign(control, { name }));
  byId("filters").append(element("label", {}, capitalised(name), control));
}

function followAddress() {
  if (location.hash.startsWith(PREFIX)) {
    filters = new URLSearchParams(location.hash.slice(PREFIX.length));
    for (const [name, control] of controls) control.value = filters.get(name) ?? "";
    draw();
    byId("checks").scrollIntoView();
    byId("checks-title").focus({ preventScroll: true });
  } else {
    // The id of an entry that was merged into another is an anchor in that one's summary.
    const finding = document.querySelector(":target")?.closest("details");
    if (finding) finding.open = true;
  }
}

for (const name of MENUS) {
  const values = [...new Set(results.map(FIELDS[name]))].filter(Boolean).sort();
  // A menu with one choice filters nothing, unless some results have no value at all.
  if (values.length > 1 || (values.length && !results.every(FIELDS[name]))) {
    addControl(name, element("select", {}, new Option("any", ""), values.map((value) => new Option(value, value))));
  }
}
addControl("search", element("input", { type: "search" }));
byId("more").addEventListener("click", () => showMore().firstChild.focus());
addEventListener("hashchange", followAddress);
// A link to the address that is already shown fires no hashchange.
addEventListener("click", (event) => {
  if (event.target.closest("a")?.hash === location.hash) followAddress();
});
// :target is not set until the page has loaded.
addEventListener("load", () => location.hash.startsWith(PREFIX) || followAddress());
draw();
followAddress();
