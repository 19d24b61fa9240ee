// Support over time, as bars for days, months or years.

const DAY = 86_400_000;
const isoDay = (time) => new Date(time).toISOString().slice(0, 10);

/** `days` maps a day to its support. A click on a bar narrows the range to it. */
function timeline(days, state, summary) {
  if (!Object.keys(days).length) return null;
  const ends = [state.from > summary.first_day ? state.from : summary.first_day];
  ends.push(state.to < summary.last_day ? state.to : summary.last_day);
  const [first, ...later] = [...ends, ...Object.keys(days)].sort().map(Date.parse);
  const last = later.at(-1);
  if (first === last) return null;

  const span = (last - first) / DAY;
  const [unit, letters] = span <= 100 ? ["day", 10] : span <= 3700 ? ["month", 7] : ["year", 4];
  const periods = new Map();
  for (let time = first; time <= last; time += DAY) {
    const day = isoDay(time);
    const name = day.slice(0, letters);
    const { from = day, support = 0 } = periods.get(name) ?? {};
    periods.set(name, { name, from, to: day, support: support + (days[day] ?? 0) });
  }
  const all = [...periods.values()];
  const peak = all.reduce((best, period) => (period.support > best.support ? period : best));
  const column = ({ name, from, to, support }) => {
    const title = `${name}: ${counted(support, "sentence")}`;
    const filled = support > 0 && h("i", { style: { height: `${Math.max(3, (100 * support) / peak.support)}%` } });
    return HELD || !support
      ? h("span", { title }, filled)
      : link("a", { from, to }, { title, ariaLabel: title }, filled);
  };
  return h(
    "figure.timeline",
    h("h3", `Support by ${unit}`, h("small", `peak ${number(peak.support)} (${peak.name})`)),
    h("div.bars", all.map(column)),
    h("figcaption", h("span", all[0].name), h("span", all.at(-1).name)),
  );
}
