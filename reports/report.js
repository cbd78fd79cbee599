// Draws the list of checks, and what a pair's user will meet. The address alone says what is shown,
// so every view has a link. The history's entry holds the reader's place in it.
// Text reaches the page only as text nodes: no string is ever parsed as markup.
"use strict";

const PAGE_SIZE = 50;
const PREFIX = "#checks?";
const HOPS = { client: "middle", server: "end" };
const LABELS = {
  error: ["!", "error", "violet"],
  fail: null,
  blocked: ["–", "blocked", "grey"],
  unsupported: ["–", "unsupported", "grey"],
  pass: ["✓", "pass", "green"],
};
const VERDICTS = Object.keys(LABELS);

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const checks = new Map((data.checks ?? []).map((check) => [check.id, check]));
const findings = new Map(data.findings.map((finding) => [finding.id, finding]));
const urgency = (result) => VERDICTS.indexOf(result.verdict) * 3 + (result.gating ? 0 : result.kind === "new" ? 1 : 2);
const results = data.results.sort((a, b) => urgency(a) - urgency(b));

// Each gives a result's value, or its several values.
const FIELDS = {
  family: (result) => result.check.split("/")[0],
  verdict: (result) => result.verdict,
  failures: ({ kind, gating }) => [kind, gating && "failing the run", kind && kind !== "new" && kind !== "accepted" && "known"],
  binding: (result) => result.binding,
  client: (result) => result.client,
  server: (result) => result.server,
  variant: (result) => result.server.split("+")[1],
  check: (result) => result.check,
  case: (result) => result.case ?? "",
  finding: (result) => [result.finding, ...(findings.get(result.finding)?.aliases ?? [])],
  subject: (result) => checks.get(result.check)?.subject,
  table: (result) => checks.get(result.check)?.any_agent && result.level === "must" && "conformance",
};
const MENUS = ["family", "verdict", "failures", "binding", "client", "server"];

const controls = new Map();
const fillers = new WeakMap();
let filters = new URLSearchParams();
let matches = [];

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

const pre = (text, className = "") => element("pre", { className }, text);
const small = (text) => element("small", {}, text);
const link = (href, text) => element("a", { href }, text);
const linkTo = (finding, text) => link(`#finding-${encodeURIComponent(finding.id)}`, text);
const milliseconds = (value) => `${value.toFixed(value < 10 ? 1 : 0)} ms`;
const number = (value) => value.toLocaleString("en");
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
const folded = (title, text) => text && element("details", {}, element("summary", {}, title), pre(text));

function tag([mark, word, tone], kind = "new") {
  return element("span", { className: `tag ${tone}${kind === "new" ? "" : " known"}` }, `${mark} ${word}`);
}

function definitions(rows) {
  return element("dl", {}, Object.entries(rows).filter(([, value]) => value)
    .map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

// One result

function addressOf(result) {
  const key = ["check", "case", "client", "server"].map((name) => [name, FIELDS[name](result)]);
  return PREFIX + new URLSearchParams(key);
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

function evidence(result) {
  const side = (title, content) => element("div", {}, element("h4", {}, title), content);
  const beside = (...sides) => element("div", { className: "compare" }, sides);
  const texts = ["expected", "received"].filter((name) => result[name] != null);
  const exchanges = (result.exchanges ?? []).map(timeline);
  const direct = result.direct?.exchange;
  return [
    texts.length > 0 && beside(...texts.map((name) => side(capitalised(name), pre(result[name])))),
    direct
      ? beside(side("Through the gateway, redacted", exchanges), side("Directly, redacted", timeline(direct)))
      : exchanges.length > 0 && side("Exchange, redacted", exchanges),
  ];
}

function explanation(finding) {
  const remedies = finding.remedies.map((remedy) =>
    element("div", { className: "remedy" }, remedy.text, remedy.code.map((text) => folded("The lines to change", text)), remedy.notes.map(small)));
  return { "Cause": finding.cause, "Remedy": remedies.length > 0 && remedies, "Fix": finding.fix, "Versions": finding.versions };
}

function facts(result) {
  const check = checks.get(result.check);
  const finding = findings.get(result.finding);
  const warm = result.latency?.warm_ms?.map(milliseconds).join(", ");
  return definitions({
    "Finding": finding && linkTo(finding, finding.id),
    ...(finding && explanation(finding)),
    "Rule": check && `${check.summary} (${result.level}${check.spec && `, §${check.spec}`})`,
    "Also": result.details && pre(result.details.join("\n")),
    "Tries": result.confirmation && `failed in ${result.confirmation.failures} of ${result.confirmation.plays}`,
    "Tolerated": result.tolerated,
    "Fault": finding && [(FIELDS.family(result) === "chain" && HOPS[result.side]) || result.side, result.failure_kind].filter(Boolean).join(", "),
    "Hop": result.direct && [result.direct.conclusion, ...(result.direct.differences ?? [])].join(" "),
    "Hint": result.hint,
    "Blocked by": result.blocked_by,
    "Simulated": result.simulated,
    "Carriers": result.carriers && (result.carriers.join(", ") || "none"),
    "Latency": result.latency && `first ${milliseconds(result.latency.first_ms)}${warm ? `; warm ${warm}` : ""}`,
    "Log": result.log && pre(result.log),
    "Rerun": result.rerun && pre(result.rerun, "command"),
    "Link": link(addressOf(result), "Link to this result"),
  });
}

function unfold(details) {
  fillers.get(details)?.();
  fillers.delete(details);
  details.open = true;
}

function row(result) {
  const where = [
    result.case,
    (controls.has("client") || controls.has("server")) && `${result.client} → ${result.server}`,
    !result.case?.includes(result.binding) && result.binding,
    result.simulated && "simulated",
    result.kind !== "accepted" && result.known,
  ];
  const what = element("span", { className: "what" },
    element("b", {}, result.check), " ",
    element("span", { className: "muted" }, where.filter(Boolean).join(" · ")),
    small(result.message));
  const summary = element("summary", {}, tag(result.label ?? LABELS[result.verdict], result.kind), what);
  const details = element("details", { ontoggle: () => details.open && unfold(details) }, summary);
  fillers.set(details, () => details.append(element("div", { className: "body" }, facts(result), evidence(result))));
  if (matches.length === 1) unfold(details);
  return details;
}

// One pair

function card(finding) {
  const about = [finding.standing, finding.culprit].join(" · ");
  return element("article", {},
    tag(finding.label, finding.kind),
    element("span", { className: "what" }, finding.title, element("small", {}, about, " · ", linkTo(finding, finding.id))),
    definitions({ "Rule": !finding.cause && finding.rule, ...explanation(finding) }));
}

function pairView() {
  // A run with one client has no menu of them.
  const names = [filters.get("client") ?? (controls.has("client") || results[0]?.client), filters.get("server")];
  const isAlone = [...filters.keys()].every((name) => name === "client" || name === "server");
  const found = isAlone && data.pairs.find(({ pair }) => pair.every((name, n) => name === names[n]));
  if (!found) return [];
  const stacks = ["client", "server"].map((role, n) => data.stacks.find((each) => each.role === role && each.name === names[n]));
  const installed = stacks.map(({ role, versions }) => {
    const packages = Object.entries(versions).map((entry) => entry.join(" ")).join(", ");
    return packages && element("span", {}, `${capitalised(role)}: ${packages}`);
  });
  const groups = Object.entries(found.groups).map(([title, numbers]) => [
    element("h3", {}, `${title} `, element("span", { className: "number" }, number(numbers.length))),
    element("div", { className: "rows" }, numbers.map((n) => card(data.findings[n]))),
  ]);
  const unseen = found.unseen.map((name) =>
    element("p", { className: "note" }, `This run did not try ${name} with the reference, so it may have more defects. `,
      element("code", {}, `a2a-interop list defects ${name}`), " names those that are known."));
  return [
    element("p", { className: "status" }, tag(found.label), installed, groups.length === 0 && "No findings"),
    ...unseen, ...groups.flat(), element("h3", {}, "Its checks"),
  ];
}

// The list

function textOf(result) {
  const finding = findings.get(result.finding);
  const { check, client, server, binding, message } = result;
  const ofFinding = finding ? [finding.id, finding.title, ...finding.aliases] : [];
  return (result.text ??= [check, result.case, client, server, binding, message, ...ofFinding].join(" ").toLowerCase());
}

function matching(wanted) {
  const tests = [...wanted].map(([name, value]) => {
    if (name === "search") {
      const words = value.toLowerCase().split(/\s+/);
      return (result) => words.every((word) => textOf(result).includes(word));
    }
    return (result) => {
      const own = FIELDS[name](result);
      return Array.isArray(own) ? own.includes(value) : own === value;
    };
  });
  return results.filter((result) => tests.every((test) => test(result)));
}

function without(name) {
  const rest = new URLSearchParams(filters);
  rest.delete(name);
  return rest;
}

// No filter is in force unseen. If nothing matches, each says what dropping it would give.
function chip([name, value]) {
  const gain = matches.length === 0 ? matching(without(name)).length : null;
  if (gain === null && controls.get(name)?.value === value) return null;
  const text = `${name}: ${value || "(none)"}`;
  return element("a", { href: PREFIX + without(name), ariaLabel: `Remove the filter ${text}` },
    `✕ ${text}`, gain > 0 && ` (${number(gain)} without it)`);
}

function title() {
  const [client, server] = [filters.get("client"), filters.get("server")];
  const pair = client && server ? `${client} → ${server}` : server ?? client;
  const subject = [filters.get("finding") ?? filters.get("check") ?? filters.get("table"), filters.get("subject"), filters.get("case"), filters.get("variant"), pair];
  return subject.filter(Boolean).join(" · ") || (filters.size ? "Checks" : "All checks");
}

function showRows(count) {
  const list = byId("list");
  const rows = matches.slice(list.childElementCount, count).map(row);
  list.append(...rows);
  byId("more").hidden = list.childElementCount === matches.length;
  return rows[0];
}

function draw() {
  matches = matching(filters);
  byId("checks-title").textContent = title();
  byId("count").textContent = `${number(matches.length)} of ${number(results.length)} results`;
  byId("chips").replaceChildren(...[...filters].map(chip).filter(Boolean));
  byId("clear").hidden = filters.size === 0;
  byId("nothing").hidden = matches.length > 0 || filters.size === 0;
  byId("pair").replaceChildren(...pairView());
  byId("list").replaceChildren();
  showRows(PAGE_SIZE);
}

function addControl(name, control) {
  control.addEventListener("input", () => {
    if (control.value) filters.set(name, control.value);
    else filters.delete(name);
    // The first filter is a step of its own, so that Back leads to the page without it.
    history[location.hash.startsWith(PREFIX) ? "replaceState" : "pushState"](null, "", PREFIX + filters);
    draw();
    remember();
  });
  // A browser would otherwise put back values of its own, after ours.
  controls.set(name, Object.assign(control, { name, autocomplete: "off" }));
  byId("filters").append(element("label", {}, capitalised(name), control));
}

// The address and the reader's place

function pathTo(node) {
  const parent = node.parentElement;
  return parent ? [...pathTo(parent), [...parent.children].indexOf(node)] : [];
}

const nodeAt = (path) => path.reduce((node, index) => node?.children[index], document.documentElement);

function remember() {
  const open = [...document.querySelectorAll("details[open]")].map(pathTo);
  history.replaceState({ rows: byId("list").childElementCount, open, focus: pathTo(document.activeElement), top: scrollY }, "");
}

function comeBack(place) {
  showRows(place.rows);
  for (const details of document.querySelectorAll("details[open]")) details.open = false;
  for (const path of place.open) if (nodeAt(path)?.matches("details")) unfold(nodeAt(path));
  document.activeElement.blur();
  nodeAt(place.focus)?.focus({ preventScroll: true });
  scrollTo(0, place.top);
}

function targetOf(hash) {
  if (hash.startsWith(PREFIX)) return byId("checks");
  try {
    return byId(decodeURIComponent(hash.slice(1)));
  } catch {
    return null;
  }
}

function arriveAt(target) {
  // The id of an entry that was merged into another is an anchor in that one's summary.
  const details = target.closest("details");
  if (details) unfold(details);
  (details ?? target).scrollIntoView();
  const heading = (details ?? target).querySelector("summary, h2");
  if (heading?.matches("h2")) heading.tabIndex = -1;
  heading?.focus({ preventScroll: true });
}

function followAddress() {
  const typed = new URLSearchParams(location.hash.startsWith(PREFIX) ? location.hash.slice(PREFIX.length) : "");
  filters = new URLSearchParams([...new Map(typed)].filter(([name]) => name === "search" || Object.hasOwn(FIELDS, name)));
  for (const [name, control] of controls) {
    control.value = filters.get(name) ?? "";
    if (control.selectedIndex < 0) control.value = "";
  }
  draw();
  const target = targetOf(location.hash);
  if (history.state) comeBack(history.state);
  else if (target) arriveAt(target);
}

function followLink(event) {
  const address = event.target.closest("a")?.getAttribute("href");
  if (!address) return;
  remember();
  if (!address.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history[address === location.hash ? "replaceState" : "pushState"](null, "", address);
  followAddress();
  remember();
}

addControl("search", element("input", { type: "search", placeholder: "a stack, a check, a defect or an error" }));
for (const name of MENUS) {
  const values = [...new Set(results.flatMap(FIELDS[name]))].filter(Boolean).sort();
  // A menu with one choice filters nothing, unless some results have no value at all.
  if (values.length > 1 || (values.length && !results.every((result) => [FIELDS[name](result)].flat().some(Boolean)))) {
    addControl(name, element("select", {}, new Option("any", ""), values.map((value) => new Option(value, value))));
  }
}
byId("more").addEventListener("click", () => showRows(byId("list").childElementCount + PAGE_SIZE).firstChild.focus());
history.scrollRestoration = "manual";
addEventListener("click", followLink);
addEventListener("popstate", followAddress);
let pause;
for (const name of ["scroll", "focusin", "toggle"]) {
  addEventListener(name, () => {
    clearTimeout(pause);
    pause = setTimeout(remember, 150);
  }, { capture: true });
}
followAddress();
// Once loaded, a browser goes to the address's anchor by itself, and takes the focus away.
addEventListener("load", () => location.hash && !location.hash.startsWith(PREFIX) && followAddress());
