// The graph of a phrase, with causes to the left and effects to the right; and the overview, when there is no phrase.

const EDGE_MEANINGS = { fact: "stated as fact", forecast: "hypothesis or forecast", topic: "joined by topic only" };
const edgeKey = (edge) => `${edge.cause_event}-${edge.effect_event}`;
const strokeOf = (edge) => (edge.by_topic ? "topic" : edge.facts ? "fact" : "forecast");
const arrowed = (cause, effect) => [ja(cause), " → ", ja(effect)];
const eventChip = ({ id, label, articles }) =>
  link("a.chip", following(label, id), ja(label), articles && h("small", { title: "Articles" }, number(articles)));

const otherKinds = (edge) => (edge && !edge.kinds.includes("reason") ? edge.kinds.join(", ") : "");
const kindTag = (edge) => otherKinds(edge) && [" ", h("span.tag", otherKinds(edge))];

/** `edge` leads to the node. The node names that edge's kind, for which an arrow has no room. */
function eventNode(id, event, label, role, edge) {
  const kinds = otherKinds(edge) && `\n(${otherKinds(edge)})`;
  return { id, role, label: wrapped(label, 9) + kinds, title: label, changes: following(label, event) };
}

/** `placed` holds {edge, from, to, show}. */
function drawnEdges(placed) {
  const most = Math.max(6, ...placed.map(({ edge }) => edge.support));
  return placed.map(({ edge, from, to, show }) => ({
    from,
    to,
    show,
    stroke: strokeOf(edge),
    width: 1.5 + 6.5 * Math.sqrt((edge.support - 1) / (most - 1)),
    title: `${edge.cause} → ${edge.effect}: ${counted(edge.support, "sentence")}`,
  }));
}

async function edgeDetail(edge, state, summary) {
  const certainty = state.modality === "denied" ? "denied" : "as a hypothesis";
  return [
    h("h2", arrowed(edge.cause, edge.effect)),
    h(
      "p.soft",
      `${counted(edge.support, "sentence")} from ${counted(edge.outlets, "outlet")}`,
      edge.forecasts > 0 && `: ${number(edge.facts)} as fact, ${number(edge.forecasts)} ${certainty}`,
    ),
    edge.by_topic &&
      h(
        "p",
        h("span.tag.topic", "topic link"),
        " These sentences share a topic with the step before, and may mean another event.",
      ),
    timeline(edge.days, state, summary),
    h("h3", "Sentences, latest first"),
    quoteList(await quotesOf(edge.pair_ids), summary),
    edge.pairs > edge.pair_ids.length &&
      h(
        "p.soft",
        `These are the latest ${edge.pair_ids.length} of ${number(edge.pairs)} statements. `,
        !HELD && "Narrow the days for others.",
      ),
  ];
}

/** What both graphs share: the picture, its legend, and the sentences behind each edge. */
function edgeView(nodes, placed, top, panel, state, summary) {
  const edges = drawnEdges(placed.filter(({ edge }) => edge.drawn ?? true));
  const drawn = picture(nodes, edges, "A graph of causes and effects, which the panel also lists");
  const meanings = state.modality === "denied" ? { forecast: "denied" } : EDGE_MEANINGS;
  const hint = h("span", "Thicker: more sentences. Click a box or an arrow.");
  const details = new Map(placed.map(({ edge, show }) => [show, () => edgeDetail(edge, state, summary)]));
  return { stage: [top, drawn.element, legend(meanings, hint)], panel, details, picture: drawn };
}

async function overviewView(state, summarising) {
  const [{ edges, since }, summary] = await Promise.all([ask("overview", state), summarising]);
  if (!edges.length) return empty("No causes were found here", widening(state, summary));
  const nodes = new Map();
  for (const role of ["cause", "effect"]) {
    for (const edge of edges.filter(({ drawn }) => drawn)) {
      const event = edge[`${role}_event`];
      nodes.set(event, eventNode(event, event, edge[role], "plain", role === "effect" && edge));
    }
  }
  const placed = edges.map((edge) => ({ edge, from: edge.cause_event, to: edge.effect_event, show: edgeKey(edge) }));
  const rows = placed
    .filter(({ edge }) => edge.listed)
    .map(({ edge, show }) => ({
      name: link("a", { show }, arrowed(edge.cause, edge.effect), kindTag(edge)),
      amount: edge.support,
      style: strokeOf(edge),
      show,
    }));
  const remark = [
    since && `Since ${since}. `,
    "An outline, with one cause for each event. Click an event to see all round it.",
  ];
  const panel = [h("h2", "Best supported"), h("h3", "Number of sentences"), ranking(rows)];
  return edgeView([...nodes.values()], placed, heading("What the articles say most", remark), panel, state, summary);
}

async function graphView(state, summarising) {
  if (!state.q && !state.event) return overviewView(state, summarising);
  const [graph, summary] = await Promise.all([ask("graph", state), summarising]);
  if (!graph.causes.length && !graph.effects.length) return nothingNamed(state, summary);

  const nodes = new Map(graph.centres.map((centre) => [centre.id, centreNode(centre)]));
  // One event may be both a cause and an effect, so each side has nodes of its own.
  const side = (far, near) =>
    graph[`${far}s`].map((edge) => {
      const outer = `${far}-${edge[`${far}_event`]}`;
      const inner = edge.depth === 1 ? edge[`${near}_event`] : `${far}-${edge[`${near}_event`]}`;
      nodes.set(outer, eventNode(outer, edge[`${far}_event`], edge[far], far, edge));
      const [from, to] = far === "cause" ? [outer, inner] : [inner, outer];
      return { edge, from, to, show: `${far}-${edgeKey(edge)}` };
    });
  const sides = { cause: side("cause", "effect"), effect: side("effect", "cause") };
  const placed = [...sides.cause, ...sides.effect];
  const joined = [...nodes.values()].filter(({ id }) => placed.some(({ from, to }) => id === from || id === to));

  const title = graph.centres.length > 1 || graph.centres[0].events > 1 ? graph.phrase : graph.centres[0].label;
  const reread = !HELD && !state.event && graph.phrase !== state.q && ["“", ja(state.q), "” was read as this. "];
  const controls = !HELD && [
    choice("Steps", "depth", ["1", "2", "3", "4"], "2"),
    choice("Events at each", "breadth", ["5", "8", "15", "30"], "8"),
  ];
  const panel = [
    h("h2", ja(title)),
    timeline(graph.days, state, summary),
    Object.entries(sides).map(([role, found]) => sideRanking(role, found, graph)),
  ];
  const top = [heading(ja(title), [reread, "Causes to the left, effects to the right."], controls), matchList(graph)];
  return edgeView(joined, placed, top, panel, state, summary);
}

function centreNode({ id, label, events, reversed, examples }) {
  if (events === 1) return eventNode(id, id, label, "centre");
  const title = `${counted(events, "event")} taken together, such as ${examples.join(", ")}`;
  const caption = reversed ? `${number(events)} that\nfall or end` : `${number(events)} events`;
  return { id, role: "centre", label: `${wrapped(label, 8)}\n(${caption})`, title, changes: {} };
}

function sideRanking(role, placed, graph) {
  const direct = placed.filter(({ edge }) => edge.depth === 1);
  const near = role === "cause" ? "effect" : "cause";
  const rows = direct.map(({ edge, show }) => ({
    name: h(
      "span",
      link("a", following(edge[role], edge[`${role}_event`]), ja(edge[role])),
      kindTag(edge),
      graph.centres.length > 1 &&
        edge[`${near}_event`] === graph.centres[1].id &&
        h("span.soft", role === "cause" ? " → " : " ← ", ja(edge[near])),
    ),
    amount: edge.support,
    style: edge.facts ? role : "forecast",
    show,
  }));
  const most = Math.max(...[...graph.causes, ...graph.effects].map((edge) => (edge.depth === 1 ? edge.support : 0)));
  const title = direct.length >= graph.breadth ? `Top ${direct.length} ${role}s` : `${role}s`;
  return h(`section.${role}s`, h("h3", title), rows.length ? ranking(rows, most) : h("p.soft", "None is stated."));
}

function matchList({ matches, match_count: count }) {
  if (count < 2) return null;
  const advice = `${counted(count, "event")} match. ${HELD ? "The graph shows the first:" : "See one alone:"}`;
  return h("div.chips.matches", h("span.soft", advice), matches.map(eventChip));
}

function choice(text, name, values, usual) {
  const chosen = currentState()[name] ?? usual;
  const options = values.map((value) => h("option", { selected: value === chosen }, value));
  return h("label", `${text} `, h("select", { name, onchange: ({ target }) => go({ [name]: target.value }) }, options));
}

function nothingNamed(state, summary) {
  const offers = h("section");
  const offer = ({ edges }) => {
    const ends = edges.flatMap((edge) => ["cause", "effect"].map((role) => [edge[`${role}_event`], edge[role]]));
    const chips = [...new Map(ends)].slice(0, 12).map(([id, label]) => eventChip({ id, label }));
    if (chips.length) fill(offers, h("h3", "Or start from one of these"), h("div.chips", chips));
  };
  ask("overview", state).then(offer, () => {}); // the answer does not wait for these, and stands without them
  return empty(
    ["No cause or effect of “", ja(state.q ?? state.event), "” was found"],
    h("p", "Try one short Japanese noun. ", HELD && "This report may hold only the best supported part of its days."),
    widening(state, summary),
    offers,
  );
}
