// The chain paper's pictures: the best links by words, by topic, and by both. Here a node is a whole pair.

const PICTURES = {
  words: ["By words", "The effect of one statement names the same event as the cause of the next."],
  topic: ["By topic", "The effect of one statement and the cause of the next fall in the same topic."],
  both: ["By both", "The best links by words, with those that only a topic gives."],
};
const TOPIC_FILLS = ["#dceafb", "#fde7cf", "#dcf2e2", "#f3e0f5", "#fbf3c4", "#d7f1f3", "#fbdfe0", "#e6e3d6"];

async function linksView(state, summarising) {
  const [pictures, summary] = await Promise.all([ask("links", state), summarising]);
  const by = Object.hasOwn(PICTURES, state.by) ? state.by : "words";
  const links = pictures[by];
  const switches = Object.entries(PICTURES).map(([name, [text]]) =>
    link("a.chip", { by: name }, { ariaCurrent: name === by }, text),
  );
  const top = heading(
    links.length ? `Top ${counted(links.length, "link")}` : "Links",
    PICTURES[by][1],
    h("div.chips", switches),
  );
  if (!links.length) {
    const why = by === "topic" && h("p", "A day has topics only when its window holds enough causal sentences.");
    return { stage: [top, empty("No such links were found", why, widening(state, summary)).stage] };
  }

  const topicName = (each) => each.topic_words && `${each.day}, topic ${each.topic_id}: ${each.topic_words.join(" ")}`;
  const topics = by === "words" ? [] : [...new Set(links.map(topicName))].filter(Boolean).slice(0, TOPIC_FILLS.length);
  const nodes = new Map();
  const edges = links.map((each) => {
    const show = `${each.from_pair}_${each.to_pair}`;
    const [from, to] = ["first", "second"].map((end) => {
      const [cause, effect] = [each[`${end}_cause`], each[`${end}_effect`]];
      const id = `${cause} → ${effect}`;
      const label = `${wrapped(cause, 14)}\n→ ${wrapped(effect, 13)}`;
      const node = nodes.get(id) ?? {
        id,
        label,
        title: id,
        role: "plain",
        forecast: isForecast(each[`${end}_modality`]),
        show,
      };
      node.fill ??= TOPIC_FILLS[topics.indexOf(topicName(each))];
      nodes.set(id, node);
      return id;
    });
    const stroke = each.basis === "topic" ? "topic" : "fact";
    return { from, to, show, stroke, width: 2.5, title: `Score ${each.score.toFixed(2)}` };
  });

  const drawn = picture([...nodes.values()], edges, "A graph of linked statements, which the panel also lists");
  const swatches = topics.map((name, at) =>
    h("span", h("i.swatch", { style: { background: TOPIC_FILLS[at] } }), ja(name)),
  );
  const rows = links.map((each, at) => ({
    name: link("a", { show: edges[at].show }, ja(linkText(each))),
    amount: each.score,
    text: each.score.toFixed(2),
    style: edges[at].stroke,
    show: edges[at].show,
  }));
  return {
    stage: [
      top,
      topics.length > 0 && legend({}, swatches),
      drawn.element,
      legend(
        { fact: "linked by words", topic: "linked by topic only" },
        h("span", "A box is a statement; a dashed one, a hypothesis. Click an arrow."),
      ),
    ],
    panel: [h("h2", "Links"), h("h3", "By score"), ranking(rows)],
    details: new Map(links.map((each, at) => [edges[at].show, () => linkDetail(each, topicName(each), summary)])),
    picture: drawn,
  };
}

function linkText(each) {
  const middle = [...new Set([each.first_effect, each.second_cause])].join(" ≈ ");
  return `${each.first_cause} → ${middle} → ${each.second_effect}`;
}

async function linkDetail(each, topic, summary) {
  const figures = { Score: each.score, Jaccard: each.jaccard, "Jaccard′": each.jaccard_prime };
  return [
    h("h2", ja(linkText(each))),
    h(
      "p.soft",
      Object.entries(figures)
        .map(([name, value]) => `${name} ${value.toFixed(2)}`)
        .join(" · "),
    ),
    topic && h("p.soft", ja(topic)),
    quoteSteps(await quotesOf([each.from_pair, each.to_pair]), summary, () => jointText(each.basis)),
  ];
}

const jointText = (basis) =>
  basis === "topic" ? h("span.tag.topic", "joined by topic only") : "that effect is this cause";
