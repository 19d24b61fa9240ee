// Where answers come from: the server, or what the report holds.

const ask = (view, state) => (HELD ? Promise.resolve(recall(view, state)) : request(view, state));

async function request(view, state) {
  const response = await fetch(`api/${view}?${queryOf(state)}`).catch(() => {
    throw new Error("The server does not answer. Start it again, then reload this page.");
  });
  if (response.status === 401) throw new Error("You are not logged in. Log in, then reload this page.");
  const answer = await response.json().catch(() => ({ detail: `The server failed (${response.status}).` }));
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

const folded = (text) => text.normalize("NFKC").toLowerCase();

/** Does the text hold every word of the phrase? */
function matcher(phrase = "") {
  const words = folded(phrase).split(/\s+/);
  return (text) => words.every((word) => folded(text).includes(word));
}

function recall(view, state) {
  const matches = matcher(state.q);
  const wording = (story) => [story.subject, ...[...story.causes, ...story.effects].map((factor) => factor.label)];
  const special = {
    graph: () => recallGraph(state),
    chains: () => HELD.chains.filter((chain) => matches(chain.text)),
    stories: () => HELD.stories.filter((story) => matches(wording(story).join("\n"))),
  };
  return special[view]?.() ?? HELD[view];
}

/** The report cannot add events up as SQL does, so it shows the best match and offers the others. */
function recallGraph(state) {
  const matches = state.event ? [{ id: state.event, label: state.q }] : heldEvents(state.q);
  const { id } = matches[0] ?? {};
  const graph = HELD.graphs.find((held) => held.event === id) ?? oneStep(id);
  return { ...graph, matches: matches.slice(0, 20), match_count: matches.length };
}

const heldEdges = () => [...HELD.edges, ...HELD.graphs.flatMap((graph) => [...graph.causes, ...graph.effects])];

/** The events whose label holds the phrase, or failing that those of the spans that do. */
function heldEvents(phrase) {
  const matches = matcher(phrase);
  const spans = (edge, role) =>
    edge.pair_ids.flatMap(
      (id) => HELD.evidence[id]?.pieces.filter(([own]) => own === role).map(([, text]) => text) ?? [],
    );
  const search = (texts) => {
    const events = new Map();
    for (const edge of heldEdges()) {
      for (const role of ["cause", "effect"].filter((role) => texts(edge, role).some(matches))) {
        const id = edge[`${role}_event`];
        if (!events.has(id)) events.set(id, { id, label: edge[role] });
      }
    }
    return [...events.values()];
  };
  const labelled = search((edge, role) => [edge[role]]);
  const exact = (event) => folded(event.label) === folded(phrase.trim());
  return labelled.length ? labelled.sort((a, b) => exact(b) - exact(a)) : search(spans);
}

function oneStep(id) {
  const breadth = 20;
  // A deeper step was counted for its own path, and need not even name this event.
  const edges = new Map(
    heldEdges()
      .filter((edge) => !(edge.depth > 1))
      .map((edge) => [edgeKey(edge), edge]),
  );
  const side = (role) => [...edges.values()].filter((edge) => edge[`${role}_event`] === id).slice(0, breadth);
  const [causes, effects] = [side("effect"), side("cause")].map((found) =>
    found.map((edge) => ({ ...edge, depth: 1 })),
  );
  const label = causes[0]?.effect ?? effects[0]?.cause;
  return { centres: label ? [{ id, label, events: 1 }] : [], causes, effects, days: {}, breadth };
}
