// Sentences with their cause, cue and effect marked.

const QUOTES_AT_FIRST = 20;
const isForecast = (modality) => modality === "hedged" || modality === "hypothetical";

/** The outlet, day and title. The title links to the article if its address is known. */
function origin({ source, day, title, url }) {
  const name = title ? ja(title) : url && "Open the article";
  const article = url ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer", title: url }, name) : name;
  return [source && ja(source), day, article].filter(Boolean).flatMap((part, at) => (at ? [" · ", part] : part));
}

/** `copies` are the other articles that print the same sentence. */
function quoteCard(quote, summary, copies = []) {
  const announced = summary.notes.some(({ note }) => note === quote.note);
  return h(
    "article.quote",
    h(
      "blockquote",
      { lang: "ja" },
      quote.pieces.map(([role, text]) => (role ? h(`mark.${role}`, { title: role }, text) : text)),
    ),
    h(
      "footer",
      origin(quote),
      quote.kind !== "reason" && h("span.tag", quote.kind),
      quote.modality !== "fact" && h("span.tag.forecast", quote.modality),
      "confidence" in quote && h("span.tag", { title: "The extractor's confidence" }, quote.confidence.toFixed(2)),
      quote.note && !announced && h("span.tag", quote.note),
      copies.map((copy) => h("p", "Also in ", origin(copy))),
    ),
  );
}

const markKey = () =>
  h(
    "p.key.soft",
    ["cause", "cue", "effect"].map((role) => h(`span.${role}`, role)),
  );

/** A quote for each pair, in order. A pair is missing if its day has been run again since. */
async function quotesOf(pairIds) {
  const found = await ask("evidence", { pair: pairIds.join(",") });
  return pairIds.map((id) => found[id]);
}

/** Cards for the quotes, with reprints folded into one. */
function quoteList(quotes, summary) {
  const groups = new Map();
  for (const quote of quotes.filter(Boolean)) {
    const key = JSON.stringify(quote.pieces);
    groups.set(key, [...(groups.get(key) ?? []), quote]);
  }
  const cards = [...groups.values()].map(([first, ...copies]) => quoteCard(first, summary, copies));
  const rest = cards.slice(QUOTES_AT_FIRST);
  const more = h("button.quiet", { onclick: () => more.replaceWith(...rest) }, `Show ${rest.length} more`);
  return [markKey(), cards.slice(0, QUOTES_AT_FIRST), rest.length > 0 && more];
}

/** One card for each step of a chain or a link, with what `joint` says of the step's start. */
function quoteSteps(quotes, summary, joint) {
  return [
    markKey(),
    quotes.map((quote, step) => [step > 0 && h("p.soft", "↓ ", joint(step)), quote && quoteCard(quote, summary)]),
  ];
}
