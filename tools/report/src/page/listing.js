// A text with line numbers and colours.

import { button, element } from "./dom.js";
import { highlight } from "./highlight.js";

const LINES_AT_ONCE = 1000;
/** A line with more, such as a whole shader with no breaks, is left plain. */
const MOST_TOKENS = 5000;

/**
 * @typedef {object} Extras
 * @property {import("./data.js").Mark[]} [marks] Each is shown under its line.
 * @property {(name: string) => (() => unknown) | undefined} [opener] What a click on the name in an `#include` does.
 */

/**
 * The first lines, those up to the first mark, and a button for more.
 *
 * @param {string} text
 * @param {import("./highlight.js").Language} language
 * @param {Extras} extras
 */
export function listing(text, language, { marks = [], opener } = {}) {
  const lines = highlight(text, language);
  let [next, number] = [lines.next(), 0];

  /** @param {import("./highlight.js").Token} token */
  const tokenNode = ({ kind, text }) => {
    const open = kind === "path" && opener?.(text.slice(1, -1));
    if (open) return button(kind, [text], open);
    return kind ? element("span", kind, [text]) : text;
  };

  /** @param {number} last */
  const extend = (last) => {
    for (; !next.done && number < last; next = lines.next()) {
      const parts = next.value.length > MOST_TOKENS ? [next.value.map(({ text }) => text).join("")] : null;
      const line = element("div", "line", [element("code", "", parts ?? next.value.map(tokenNode))]);
      line.dataset.number = String(++number);
      more.before(line);
      for (const { isWarning, message } of marks.filter((mark) => mark.line === number)) {
        line.classList.add("marked");
        more.before(element("div", `mark ${isWarning ? "warning" : "error"}`, [message]));
      }
    }
    more.hidden = Boolean(next.done);
  };

  const more = button("plain more", ["Show more lines"], () => extend(2 * number));
  const whole = element("div", `listing ${language}`, [more]);
  whole.tabIndex = 0;
  extend((marks[0]?.line ?? 0) + LINES_AT_ONCE);
  return whole;
}
