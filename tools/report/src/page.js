const table = document.querySelector("table");
const headings = [...table.tHead.rows[0].cells];

for (const entry of table.tBodies) {
  const [button, detail] = [entry.querySelector("button"), entry.rows[1]];
  button.addEventListener("click", () => {
    detail.hidden = !detail.hidden;
    button.setAttribute("aria-expanded", !detail.hidden);
  });
}

for (const [column, heading] of headings.entries())
  heading.addEventListener("click", () => {
    const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const compare = (a, b) => {
      // Empty cells come last, in either direction.
      if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent;
      return direction * (a.dataset.key ? a.dataset.key - b.dataset.key : a.textContent.localeCompare(b.textContent));
    };
    const sorted = [...table.tBodies].sort((a, b) => compare(a.rows[0].cells[column], b.rows[0].cells[column]));
    table.tFoot.before(...sorted);
  });

document.querySelector("#filter").addEventListener("input", ({ target }) => {
  for (const entry of table.tBodies) {
    const [name, verdict] = entry.rows[0].cells;
    entry.hidden = !`${name.textContent} ${verdict.textContent}`.toLowerCase().includes(target.value.toLowerCase());
  }
});
