// Text reaches the document only as text nodes, so nothing from a shader can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", children = []) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) made.append(child);
  return made;
}

/**
 * @param {string} className
 * @param {(Node | string)[]} children
 * @param {() => unknown} onClick
 */
export function button(className, children, onClick) {
  const made = element("button", className, children);
  made.addEventListener("click", onClick);
  return made;
}

/** @param {string} selector of an element that page.html has */
export function find(selector) {
  return /** @type {HTMLInputElement} */ (document.querySelector(selector));
}

/**
 * "14 → 12", and then the change in percent. A figure that is unchanged stands once.
 *
 * @param {import("./data.js").Change | undefined} change
 */
export function changeCell(change) {
  if (!change) return element("td");
  const { before, after } = change;
  const size = Math.abs((100 * (after - before)) / before);
  const percent = before && size ? `${after < before ? "−" : "+"}${size.toFixed(size < 1 ? 1 : 0)}%` : "";
  const figures = [...new Set([before, after])].map((figure) => figure.toLocaleString("en")).join(" → ");
  return element("td", "number", [figures, element("span", after < before ? "better" : "worse", [percent])]);
}
