// The parts of the server's report on a table. Names and cells only ever become text nodes.
import { element } from "../dom.mjs";

const MOST_BARS = 12;

export const whole = (number) => number.toLocaleString("en-US");
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
export const card = (title, ...content) => element("section", { class: "box sheet" }, element("h2", {}, title), ...content);

const scrolling = (label, table) => element("div", { class: "scrolling", tabindex: 0, role: "region", "aria-label": label }, table);
const heading = (names) => element("thead", {}, element("tr", {}, ...names.map((name) => element("th", { scope: "col" }, name))));
const byCount = (column) => Object.entries(column.counts).sort((a, b) => b[1] - a[1]);
const brief = (text) => (text.length > 9 && Number.isFinite(+text) ? String(+(+text).toPrecision(6)) : text).replace(/^-/, "−");

export function totals(report, features) {
  const facts = { rows: ["Rows", report.rows], columns: ["Columns", report.columns.length], features: ["Features", features], missing: ["Missing cells", report.missing] };
  const items = Object.entries(facts).map(([name, [label, value]]) =>
    element("div", {}, element("dt", {}, label), element("dd", { "data-readout": name }, whole(value))),
  );
  return element("dl", { class: "readouts box" }, ...items);
}

function bars(heights) {
  const tallest = Math.max(...heights, 1);
  const each = heights.map((height) => element("i", { style: `height:${height ? Math.max((100 * height) / tallest, 5) : 0}%` }));
  return element("span", { class: "bars", "aria-hidden": true }, ...each);
}

function spread(column) {
  if (column.histogram) return [bars(column.histogram), element("span", {}, `${brief(column.min)} to ${brief(column.max)}`)];
  if (!column.counts) return [bars([]), element("span", {}, counted(column.distinct, "different value"))];
  const commonest = byCount(column);
  const names = commonest.slice(0, 12).map(([name]) => name);
  return [bars(commonest.slice(0, 24).map(([, count]) => count)), element("span", {}, `${counted(commonest.length, "label")}: ${names.join(", ")}${commonest.length > 12 ? ", …" : ""}`)];
}

export function targetCard(column, task) {
  const gaps = column.missing ? element("p", { class: "muted" }, `Labs leave out the ${counted(column.missing, "row")} without it.`) : "";
  if (task !== "classes" || !column.counts) {
    const ends = () => element("span", { class: "ends" }, element("span", {}, `from ${brief(column.min)}`), element("span", {}, `to ${brief(column.max)}`));
    const picture = column.histogram ? [bars(column.histogram), ends()] : spread(column);
    return card(`To predict: ${column.name}`, element("div", { class: "spread large" }, ...picture), gaps);
  }
  const classes = byCount(column);
  const total = classes.reduce((sum, [, count]) => sum + count, 0);
  const rows = classes.slice(0, MOST_BARS).map(([name, count]) =>
    element(
      "li",
      {},
      element("span", {}, name),
      element("span", {}, element("i", { style: `width:${(100 * count) / classes[0][1]}%` })),
      element("span", {}, element("b", {}, whole(count)), ` ${((100 * count) / total).toFixed(1)}%`),
    ),
  );
  const rest = classes.length - MOST_BARS;
  const more = rest > 0 ? element("p", { class: "muted" }, `And ${whole(rest)} more. The smallest has ${counted(classes.at(-1)[1], "row")}.`) : "";
  return card(`To predict: ${column.name}`, element("ul", { class: "class-counts" }, ...rows), more, gaps);
}

// `name` and `type` give those two cells' content for a column.
export function columnTable(columns, name, type) {
  const rows = columns.map((column) =>
    element(
      "tr",
      { "data-column": column.name },
      element("th", { scope: "row" }, name(column)),
      element("td", {}, type(column)),
      element("td", {}, element("div", { class: "spread" }, ...spread(column))),
      element("td", { class: column.missing ? "gaps" : "muted" }, whole(column.missing)),
    ),
  );
  return scrolling("Every column", element("table", { class: "columns" }, heading(["Column", "Type", "Values", "Missing"]), element("tbody", {}, ...rows)));
}

export function firstRows({ columns }) {
  const cell = (text) => element("td", {}, text || element("em", {}, "missing"));
  const rows = columns[0].first.map((_, row) => element("tr", {}, ...columns.map(({ first }) => cell(first[row]))));
  const table = element("table", { class: "first-rows" }, heading(columns.map(({ name }) => name)), element("tbody", {}, ...rows));
  return card("First rows, as read", scrolling("The first rows", table));
}
