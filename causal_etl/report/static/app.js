// The page is a function of its address: every control changes the address, and `draw` follows it.

const ANY_KIND = "reason,purpose,condition,concession";
const VIEWS = {
  graph: { title: "Graph", build: graphView, kind: "reason" }, // as `why` and `effects` do
  chains: { title: "Chains", build: chainsView },
  links: { title: "Links", build: linksView },
  stories: { title: "Stories", build: storiesView },
  topics: { title: "Topics", build: topicsView, daysOnly: true },
};
const FILTERS = [...$("#filters").elements].filter((control) => control.name);
const NO_FILTERS = Object.fromEntries(FILTERS.map((control) => [control.name, null]));
const isFiltered = (state) => FILTERS.some((control) => state[control.name]);

const summarising = ask("summary", {});
let shown = { key: null, view: {} };
let wholeRange = {};
let turn = 0;

async function draw() {
  const mine = ++turn;
  const { show, ...state } = currentState();
  const name = Object.hasOwn(VIEWS, state.view) ? state.view : "graph";
  showControls(state, name);
  $("main").ariaBusy = true;

  const key = queryOf(state);
  if (key !== shown.key) {
    const view = await build(name, state).catch(failure);
    if (mine !== turn) return;
    shown.view.picture?.unmount();
    shown = { key: view.failed ? null : key, view };
    fill($("#stage"), view.stage).scrollTop = 0;
    $("#panel").hidden = !view.panel;
    $("main").style.gridTemplateColumns = view.panel ? "" : "1fr";
    view.picture?.mount();
  }
  const { panel, details, picture } = shown.view;
  const detail = await Promise.resolve(details?.get(show)?.()).catch((error) => h("p", error.message));
  if (mine !== turn) return;
  fill($("#panel"), detail ? [link("a.close", {}, "Close"), detail] : panel).scrollTop = 0;
  if (detail) $("#panel").scrollIntoView({ block: "nearest" });
  picture?.highlight(show);
  for (const each of document.querySelectorAll("#stage [data-show]:not(.chip)"))
    each.ariaCurrent = each.dataset.show === show;
  $("main").ariaBusy = false;
}

async function build(name, state) {
  const [view, summary] = await Promise.all([VIEWS[name].build(state, summarising), summarising]);
  if (summary.articles) return view;
  if (HELD) return empty("This report is empty", h("p", "No published day lay in its range."));
  return empty(
    "There is nothing here yet",
    h("p", "Load your articles with ", h("code", "causal-etl run FILE"), ", then reload this page."),
    h("p", "To see a sample first, run ", h("code", "causal-etl demo"), "."),
  );
}

function failure(error) {
  const advice = [h("p", { role: "alert" }, error.message), h("p", h("a", { href: MARK }, "Start again"))];
  return { ...empty("That could not be shown", advice), failed: true };
}

/** What to try when the filters leave nothing. */
function widening(state, summary) {
  if (!summary.articles) return null;
  return h(
    "p.soft",
    `The articles are from ${dayRange(summary.first_day, summary.last_day)}. `,
    !HELD && isFiltered(state) && link("a", NO_FILTERS, "Clear the days and filters"),
  );
}

function showControls(state, name) {
  const view = VIEWS[name];
  document.title = [state.q, view.title, "causal-etl"].filter(Boolean).join(" · ");
  $("#search").q.value = state.q ?? "";
  const tab = ([own, { title }]) =>
    link("a", { view: own === "graph" ? null : own }, { ariaCurrent: own === name }, title);
  fill($("#tabs"), Object.entries(VIEWS).map(tab));
  const usual = { ...wholeRange, kind: view.kind ?? ANY_KIND };
  for (const control of FILTERS) {
    const value = state[control.name] ?? usual[control.name] ?? "";
    if (control.options) offer(control, value);
    if (control.value !== value) control.value = value; // setting it would interrupt the typing of a date
    control.disabled = Boolean(view.daysOnly && control.options);
  }
  $("#filters [type=reset]").hidden = !isFiltered(state);
}

function offer(select, value) {
  if (![...select.options].some((option) => option.value === value)) select.add(new Option(value, value));
}

function showSummary(summary) {
  wholeRange = { from: summary.first_day, to: summary.last_day };
  for (const [name, day] of Object.entries(wholeRange)) $("#filters")[name].value ||= day ?? "";
  for (const outlet of summary.outlets) offer($("#filters").source, outlet);
  const note = ({ note, articles }) =>
    h(
      "p.warning",
      h("strong", ja(note)),
      ` (a note on ${articles >= summary.articles ? "all" : `${number(articles)} of`} ${counted(summary.articles, "article")})`,
    );
  const waiting =
    summary.waiting_days > 0 &&
    h("p.warning", `Left out, since they have not been run yet: ${counted(summary.waiting_days, "day")}.`);
  fill($("#notices"), HELD && summary.articles > 0 && h("p", reportScope(summary)), summary.notes.map(note), waiting);
}

/** What the report covers, and what it left out. */
function reportScope({ first_day, last_day, articles, pairs, filters, held }) {
  const applied = Object.entries(filters).filter(
    ([name, value]) => !name.endsWith("_day") && value && value.length !== 0,
  );
  const edges =
    held.edges < held.all_edges
      ? `the best supported ${number(held.edges)} of ${number(held.all_edges)}`
      : `all ${number(held.edges)}`;
  return [
    h("strong", `Report for ${dayRange(first_day, last_day)}`),
    `: ${counted(articles, "article")}, ${counted(pairs, "statement")}. `,
    applied.map(([name, value]) => `Only ${name.replace("_", " ")} ${JSON.stringify(value)}. `),
    h(
      "span.soft",
      `It holds ${edges} edges${filters.kinds?.length ? "" : " that give a reason"}, with up to ${held.pairs_of_an_edge} sentences each, and a second step round the ${held.graphs} busiest events.`,
    ),
  ];
}

$("#filters").hidden = Boolean(HELD);
$("#filters").onchange = ({ target }) => {
  // A date that is still being typed passes through gaps, and through years such as 0002.
  const unfinished = target.type === "date" && (target.validity.badInput || target.value.startsWith("0"));
  if (!unfinished) go({ [target.name]: target.value });
};
$("#filters").onreset = (reset) => {
  reset.preventDefault();
  go(NO_FILTERS);
};
$("#search").onsubmit = (submit) => {
  submit.preventDefault();
  const { view } = currentState();
  go({ q: submit.target.q.value.trim(), event: null, view: view === "links" ? null : view });
};
$("#home").href = MARK;
addEventListener("keydown", ({ key }) => key === "Escape" && currentState().show && go({}));
addEventListener("popstate", draw);
summarising.then(showSummary, () => {}); // `draw` reports the failure
draw();
