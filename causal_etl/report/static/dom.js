// Elements, and the address that keeps the view. Text enters the page through text nodes alone.

const $ = (selector) => document.querySelector(selector);
const HELD = JSON.parse($("#held").textContent);

/** h("p.soft", {title: "…"}, "text", child, [children]). A child that is null or false is skipped. */
function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const { style, ...properties } = rest[0]?.constructor === Object ? rest.shift() : {};
  Object.assign(element, properties);
  Object.assign(element.style, style);
  return fill(element, rest);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const ja = (text) => h("bdi", { lang: "ja" }, text);
const number = (value) => value.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const dayRange = (first, last) => (first === last ? first : `${first} to ${last}`);

// A file has no server to ignore a query, so the report keeps its view after the "#".
const MARK = HELD ? "#" : "?";
const currentState = () => Object.fromEntries(new URLSearchParams((HELD ? location.hash : location.search).slice(1)));
const queryOf = (state) => new URLSearchParams(Object.entries(state).filter(([, value]) => value)).toString();
const addressOf = (changes) => MARK + queryOf({ ...currentState(), show: null, ...changes });

function go(changes) {
  history.pushState(null, "", addressOf(changes));
  draw();
}

/** A link to this view with some changes. */
function link(name, changes, ...children) {
  const element = h(name, ...children);
  element.href = addressOf(changes);
  element.dataset.show = changes.show ?? "";
  element.onclick = (click) => {
    click.stopPropagation();
    if (click.ctrlKey || click.metaKey || click.shiftKey) return;
    click.preventDefault();
    go(changes);
  };
  return element;
}

const following = (label, event = null) => ({ view: null, q: label, event });
const heading = (title, remark, ...controls) => h("div.heading", h("h1", title), h("p.soft", remark), controls);
const empty = (title, ...advice) => ({ stage: h("div.empty", h("h1", title), advice) });
const bar = (style, share) => h("span", h(`span.bar.${style}`, { style: { width: `${100 * share}%` } }));

/** Rows of {name, amount, style, show, text}, each with a bar that opens its sentences. */
function ranking(rows, most = Math.max(...rows.map((row) => row.amount))) {
  const amount = (row) => [
    { title: "Show the sentences" },
    bar(row.style, row.amount / most),
    row.text ?? number(row.amount),
  ];
  return h(
    "ol.ranking",
    rows.map((row) => h("li", row.name, link("a.amount", { show: row.show }, ...amount(row)))),
  );
}
