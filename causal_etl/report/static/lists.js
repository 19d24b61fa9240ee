// The views that are lists: chains, stories and topics.

const withPhrase = (state) =>
  state.q && ["Those with “", ja(state.q), "”. ", link("a", { q: null, event: null }, "Show all")];

function nothingListed(what, state, summary, why) {
  return empty(`No ${what} were found`, why && h("p", why), h("p", withPhrase(state)), widening(state, summary));
}

async function chainsView(state, summarising) {
  const [chains, summary] = await Promise.all([ask("chains", state), summarising]);
  if (!chains.length)
    return nothingListed(
      "chains",
      state,
      summary,
      "A chain needs the effect of one sentence to be the cause of another.",
    );
  const detail = async (chain) => [
    h("h2", ja(chain.text)),
    h("p.soft", `${chain.day} · score ${chain.score.toFixed(2)}`),
    quoteSteps(await quotesOf(chain.pair_ids), summary, (step) => jointText(chain.steps[step].basis)),
  ];
  return {
    stage: [
      heading(`Top ${counted(chains.length, "chain")}`, withPhrase(state)),
      legend(EDGE_MEANINGS),
      h("ol.cards", chains.map(chainCard)),
    ],
    panel: [
      h("h2", "Chains"),
      h("p", "In a chain, the effect that one sentence states is the cause in another."),
      h("p", "Click a chain to read its sentences, or an event to see its graph."),
    ],
    details: new Map(chains.map((chain) => [chain.id, () => detail(chain)])),
  };
}

function chainCard(chain, rank) {
  const steps = chain.nodes.map((label, at) => {
    const into = chain.steps[at - 1];
    const byTopic = chain.steps[at]?.basis === "topic";
    const arrow = into && [
      into.kind !== "reason" && h("span.tag", into.kind),
      h(`i.stroke.${isForecast(into.modality) ? "forecast" : "fact"}`, { title: into.modality }),
      h("b"),
    ];
    return h("span.step", arrow, link(`a.chip.${byTopic ? "topic" : ""}`, following(label), ja(label)));
  });
  return h(
    "li.card.chain",
    { onclick: () => go({ show: chain.id }) },
    h("span.soft", rank + 1),
    h("div.chips", steps),
    h("div.soft", link("a", { show: chain.id }, "Sentences"), h("p", chain.day)),
  );
}

async function storiesView(state, summarising) {
  const [stories, summary] = await Promise.all([ask("stories", state), summarising]);
  if (!stories.length)
    return nothingListed("stories", state, summary, "A story takes its subject from the titles of its articles.");
  const details = new Map();
  const cards = stories.map((story) => {
    const subject = () => (story.subject ? ja(story.subject) : "Untitled");
    details.set(story.id, () => [
      h("h2", subject()),
      h(
        "h3",
        story.articles.length < story.article_count
          ? `${story.articles.length} of ${story.article_count} articles`
          : "Articles",
      ),
      story.articles.map((article) => h("p.quote", origin(article))),
    ]);
    const heaviest = Math.max(...[...story.causes, ...story.effects].map((factor) => factor.weight));
    const side = (role) => {
      const rows = story[`${role}s`].map((factor, rank) => {
        const show = `${story.id}-${role}-${rank}`;
        details.set(show, () => [
          h("h2", role === "cause" ? [ja(factor.label), " → ", subject()] : [subject(), " → ", ja(factor.label)]),
          h("p.soft", `Weight ${factor.weight.toFixed(1)}, from ${counted(factor.support, "report")}`),
          quoteList(factor.quotes, summary),
        ]);
        const name = link("a", { show }, ja(factor.label), " ", factor.kind !== "reason" && h("span.tag", factor.kind));
        return {
          name,
          show,
          amount: factor.weight,
          text: factor.weight.toFixed(1),
          style: factor.forecast ? "forecast" : role,
        };
      });
      return h("section", rows.length > 0 && [h("h3", `${role}s`), ranking(rows, heaviest)]);
    };
    const articles = link("a", { show: story.id }, counted(story.article_count, "article"));
    return h(
      "li.card.story",
      h("div.heading", h("h2", subject()), h("p.soft", articles, ` · ${dayRange(story.first_day, story.day)}`)),
      h("div.sides", side("cause"), side("effect")),
    );
  });
  return {
    stage: [heading(`Top ${counted(stories.length, "story", "stories")}`, withPhrase(state)), h("ol.cards", cards)],
    panel: [
      h("h2", "Stories"),
      h(
        "p",
        "A story is a set of articles on one event. Its causes and effects are ranked by weight: how many reports give each, and how surely.",
      ),
      h("p", "A dashed bar is a hypothesis. Click a cause or an effect to read its sentences."),
    ],
    details,
  };
}

async function topicsView(state, summarising) {
  const [all, summary] = await Promise.all([ask("topics", state), summarising]);
  const matches = matcher(state.q);
  const topics = all.filter((topic) => matches(topic.words.join("\n")));
  if (!topics.length)
    return nothingListed(
      "topics",
      state,
      summary,
      "A day has topics only when its window holds enough causal sentences.",
    );
  const most = Math.max(...topics.map((topic) => topic.share));
  const row = (topic) =>
    h(
      "li",
      { title: `Coherence (NPMI) ${topic.coherence.toFixed(2)}` },
      h("span.soft", `Topic ${topic.id}`),
      bar("cause", topic.share / most),
      h("span.soft", `${Math.round(100 * topic.share)}%`),
      h(
        "div.chips",
        topic.words.slice(0, 10).map((word) => link("a.chip", following(word), ja(word))),
      ),
    );
  const days = [...new Set(topics.map((topic) => topic.day))].map((day) => {
    const own = topics.filter((topic) => topic.day === day);
    return h(
      "section",
      h("h3", day, " ", own[0].collapsed && h("span.tag.forecast", "collapsed into one")),
      h("ol.topics", own.map(row)),
    );
  });
  const shown = new Set(all.map((topic) => topic.day)).size;
  const remark = shown < all[0].all_days && `The latest ${shown} of ${number(all[0].all_days)} days. `;
  return {
    stage: [heading("Topics", [remark, withPhrase(state)]), days],
    panel: [
      h("h2", "Topics"),
      h(
        "p",
        "Each day's topics come from the causal sentences of its window. The bar is the share of them that a topic leads.",
      ),
      h("p", "Click a word to see its graph."),
    ],
  };
}
