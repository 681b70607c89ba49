// The table of shaders. It is filtered and sorted as data, and only the rows that have been scrolled to are drawn.

import { data } from "./data.js";
import { detail } from "./detail.js";
import { button, changeCell, element, find } from "./dom.js";

/**
 * @typedef {import("./data.js").Change} Change
 * @typedef {(typeof entries)[number]} Entry
 */

const ROWS_AT_ONCE = 100;
const FAILURES_OPEN_AT_FIRST = 5;
const FIGURES = ["Cost", "Bytes", ...data.gpus];

const entries = data.rows.map((row) => {
  const results = row.stages.flatMap(({ result }) =>
    result ? [[result.cost, result.bytes, ...result.estimates]] : [],
  );
  const fileNames = row.stages.flatMap(({ files }) => files.map(({ name }) => name));
  const words = [row.name, row.verdict, ...fileNames, ...row.messages].join("\n").toLowerCase();
  return { row, figures: totals(results), words, isOpen: false };
});
for (const entry of entries.filter(({ row }) => row.isFailure).slice(0, FAILURES_OPEN_AT_FIRST)) entry.isOpen = true;

/** @type {Record<string, (entry: Entry) => boolean>} */
const KINDS = {
  all: () => true,
  failed: ({ row }) => row.isFailure,
  messages: ({ row }) => row.messages.length > 0,
  better: ({ figures }) => figures.slice(-data.gpus.length).some(({ before, after }) => after < before),
  worse: ({ figures }) => figures.slice(-data.gpus.length).some(({ before, after }) => after > before),
};

/** @type {Map<Entry, HTMLElement>} */
const drawn = new Map();
const order = { column: -1, direction: 1 };
const collator = new Intl.Collator("en", { numeric: true });
let [chosen, shown] = [entries, 0];

/**
 * The sum of each column. With no lists it is empty.
 *
 * @param {Change[][]} lists
 */
function totals(lists) {
  return (lists[0] ?? []).map((_, column) => ({
    before: lists.reduce((sum, list) => sum + list[column].before, 0),
    after: lists.reduce((sum, list) => sum + list[column].after, 0),
  }));
}

/** @param {Change[]} figures */
function figureCells(figures) {
  return FIGURES.map((_, column) => changeCell(figures[column]));
}

/** @param {Entry} entry */
function draw(entry) {
  const { row, figures } = entry;
  const inside = element("tr", "detail");
  const show = () => {
    toggle.ariaExpanded = String(entry.isOpen);
    inside.hidden = !entry.isOpen;
    if (entry.isOpen && !inside.firstChild) {
      inside.append(Object.assign(element("td", "", detail(row)), { colSpan: headings.length }));
    }
  };
  const toggle = button("", [row.name], () => {
    entry.isOpen = !entry.isOpen;
    show();
  });
  show();
  const verdict = element("td", row.messages.length ? "verdict has-marks" : "verdict", [row.verdict]);
  const cells = [element("td", "name", [toggle]), verdict, ...figureCells(figures)];
  const whole = element("tbody", row.isFailure ? "failure" : "", [element("tr", "", cells), inside]);
  drawn.set(entry, whole);
  return whole;
}

/**
 * @param {Entry} first
 * @param {Entry} second
 * @param {string} key
 */
function compare(first, second, key) {
  const { column, direction } = order;
  const [a, b] = [first, second].map(({ row, figures }) => [row.name, row.verdict, ...figures][column]);
  // Rows with no figures come last, in either direction.
  if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
  if (typeof a === "string" || typeof b === "string") return direction * collator.compare(String(a), String(b));
  const [x, y] = [a, b].map(({ before, after }) => ({ before, after })[key] ?? (after === before ? 1 : after / before));
  return direction * (Number(x > y) - Number(x < y));
}

function showMore() {
  const next = chosen.slice(shown, shown + ROWS_AT_ONCE);
  table.append(...next.map((entry) => drawn.get(entry) ?? draw(entry)));
  shown += next.length;
  Object.assign(find("#more"), { hidden: shown === chosen.length, textContent: `${chosen.length - shown} more` });
}

function refresh() {
  const [words, kind, key] = [
    find("#filter").value.toLowerCase().split(/\s+/),
    find("#kind").value,
    find("#key").value,
  ];
  chosen = entries.filter((entry) => KINDS[kind](entry) && words.every((word) => entry.words.includes(word)));
  if (order.column >= 0) chosen.sort((first, second) => compare(first, second, key));
  for (const [column, heading] of headings.entries()) {
    heading.ariaSort = column !== order.column ? null : order.direction > 0 ? "ascending" : "descending";
  }
  const count = chosen.length === entries.length ? `All ${entries.length}` : `${chosen.length} of ${entries.length}`;
  const sums = totals(chosen.map(({ figures }) => figures).filter((figures) => figures.length));
  const total = element("tr", "total", [element("td", "", [count]), element("td"), ...figureCells(sums)]);
  head.replaceChildren(headingRow, total);
  for (const rows of [...table.querySelectorAll(":scope > tbody")]) rows.remove();
  shown = 0;
  showMore();
}

const headings = ["Shader", "Result", ...FIGURES].map((label, column) => {
  const sort = button("", [label], () => {
    Object.assign(order, { column, direction: order.column === column ? -order.direction : 1 });
    refresh();
    sort.focus();
  });
  return element("th", ["name", "verdict"][column] ?? "number", [sort]);
});
const [table, head, headingRow] = [find("#shaders"), element("thead"), element("tr", "", headings)];

document.title = `${data.title}: ${data.summary}`;
find("h1").textContent = data.title;
find("#summary").textContent = data.summary;
table.append(head);
for (const control of ["#filter", "#kind", "#key"]) find(control).addEventListener("input", refresh);
find("#more").addEventListener("click", showMore);
refresh();
new IntersectionObserver((changes) => changes.at(-1)?.isIntersecting && showMore(), { rootMargin: "400px" }).observe(
  find("#more"),
);
