// What a row opens to show.

import { data, unpack } from "./data.js";
import { button, changeCell, element } from "./dom.js";
import { listing } from "./listing.js";

/**
 * @typedef {{ label: string, title?: string, className?: string, make: () => Promise<HTMLElement> | HTMLElement }} Tab
 * @typedef {{ operations: Record<string, Record<string, number>> }} Counts
 */

/** @param {import("./data.js").Row} row */
export function detail(row) {
  // With -w there are none of the warnings that the marks came from.
  const marks = row.marks.filter(({ isWarning }) => !isWarning || row.messages.some((text) => /^warning/.test(text)));
  return [
    ...row.messages.map((message) => element("pre", "message", [message])),
    ...(row.diff ? [listing(row.diff, "diff")] : []),
    ...row.stages.map(({ stage, files, result }) =>
      element("section", "stage", [
        element("div", "overview", [element("h2", "", [stage]), ...(result?.estimates.map(estimate) ?? [])]),
        element("div", "panes", [sourcePane(files, marks), ...(result ? [pane(resultTabs(result)).whole] : [])]),
      ]),
    ),
  ];
}

/**
 * Two bars. Each GPU has a unit of its own, so each has its own scale.
 *
 * @param {import("./data.js").Change} change
 * @param {number} gpu
 */
function estimate(change, gpu) {
  const { before, after } = change;
  const bars = [before, after].map((figure) => {
    const bar = element("div", figure === before ? "bar" : `bar ${after < before ? "better" : "worse"}`);
    bar.style.width = `${(100 * figure) / Math.max(before, after, 1)}%`;
    return bar;
  });
  const figures = element("span", "number", [...changeCell(change).childNodes]);
  return element("div", "estimate", [element("b", "", [data.gpus[gpu]]), figures, ...bars]);
}

/**
 * Each tab's content is made when it is first chosen.
 *
 * @param {Tab[]} tabs
 */
function pane(tabs, first = 0) {
  /** @type {HTMLElement[]} */
  const made = [];
  /** @param {number} chosen */
  const choose = async (chosen) => {
    for (const [index, tab] of buttons.entries()) tab.ariaSelected = String(index === chosen);
    made[chosen] ??= await tabs[chosen].make();
    if (buttons[chosen].ariaSelected !== "true") return;
    content.replaceChildren(made[chosen]);
    const marked = /** @type {HTMLElement | null} */ (content.querySelector(".marked"));
    made[chosen].scrollTop = (marked?.offsetTop ?? 0) - made[chosen].clientHeight / 3;
  };
  const buttons = tabs.map(({ label, title = "", className = "" }, index) => {
    const tab = button(className, [label], () => choose(index));
    return Object.assign(tab, { role: "tab", title });
  });
  const content = Object.assign(element("div"), { role: "tabpanel" });
  const whole = element("div", "pane", [Object.assign(element("div", "", buttons), { role: "tablist" }), content]);
  choose(first);
  return { whole, choose };
}

/**
 * It opens at the first error, or else at the first unit.
 *
 * @param {import("./data.js").SourceFile[]} files
 * @param {import("./data.js").Mark[]} allMarks
 */
function sourcePane(files, allMarks) {
  const names = files.map(({ name }) => name);
  const shortNames = names.map((name) => name.slice(name.lastIndexOf("/") + 1));
  const tabs = files.map(({ name, role, text, includes }, index) => {
    const marks = allMarks.filter(({ file }) => file === name);
    /** @param {string} written */
    const opener = (written) => {
      const found = names.indexOf(includes[written]);
      return found < 0 ? undefined : () => choose(found);
    };
    const isAmbiguous = shortNames.indexOf(shortNames[index]) !== shortNames.lastIndexOf(shortNames[index]);
    return {
      label: isAmbiguous ? name : shortNames[index],
      title: `${name} (${role})`,
      className: marks.length ? `${role} has-marks` : role,
      make: async () =>
        role === "module" ? plainText("A SPIR-V module.") : listing(await unpack(text), "glsl", { marks, opener }),
    };
  });
  const firstError = allMarks.find(({ file, isWarning }) => !isWarning && names.includes(file));
  const { whole, choose } = pane(tabs, firstError ? names.indexOf(firstError.file) : 0);
  return whole;
}

/**
 * @param {import("./data.js").Translated} result
 * @returns {Tab[]}
 */
function resultTabs({ glsl, top, bottom, stats, tolerance, bytes }) {
  const module = `A SPIR-V module of ${bytes.after / 4} words.`;
  return [
    { label: "Output", make: async () => (glsl ? listing(await unpack(glsl), "glsl") : plainText(module)) },
    { label: "Top IR", make: async () => listing(await unpack(top), "llvm") },
    { label: "Bottom IR", make: async () => listing(await unpack(bottom), "llvm") },
    { label: "Operations", make: async () => operations(JSON.parse(await unpack(stats))) },
    ...(tolerance ? [{ label: "Tolerance", make: () => plainText(tolerance) }] : []),
  ];
}

/** @param {string} text */
function plainText(text) {
  return element("pre", "listing", [text]);
}

/** @param {{ before: Counts, after: Counts }} stats */
function operations({ before, after }) {
  const names = Object.keys({ ...before.operations, ...after.operations }).sort();
  const rows = names.flatMap((name) => {
    const [old, now] = [before.operations[name] ?? {}, after.operations[name] ?? {}];
    return Object.keys({ ...old, ...now }).map((precision) =>
      element("tr", "", [
        element("td", "", [name]),
        element("td", "", [precision === "none" ? "" : precision]),
        changeCell({ before: old[precision] ?? 0, after: now[precision] ?? 0 }),
      ]),
    );
  });
  return element("div", "listing", [element("table", "operations", rows)]);
}
