"use strict";

// The page is complete without this script, which only adds the filters.
const filters = document.getElementById("filters");

function textOf(row) {
  const cells = row.querySelectorAll("h3, .pair > *, td");
  return Array.from(cells, (cell) => cell.textContent).join("\n").toLowerCase();
}

function setUpFilters() {
  const { column, text, shown } = filters.elements;
  const bars = document.querySelectorAll(".bar");
  const sections = Array.from(document.querySelectorAll(".rows"), (element) => ({
    element,
    rows: Array.from(element.querySelectorAll(".row"), (row) => ({
      element: row,
      text: textOf(row),
      columns: Array.from(row.querySelectorAll("[data-column]"), (cell) => cell.dataset.column),
    })),
  }));

  function apply() {
    const kinds = new FormData(filters).getAll("kind");
    const wanted = text.value.toLowerCase();
    let visible = 0;
    let total = 0;
    for (const section of sections) {
      const before = visible;
      for (const row of section.rows) {
        const matches =
          kinds.includes(section.element.dataset.kind) &&
          (column.value === "" || row.columns.includes(column.value)) &&
          row.text.includes(wanted);
        row.element.hidden = !matches;
        visible += matches ? 1 : 0;
      }
      total += section.rows.length;
      section.element.hidden = visible === before;
    }
    for (const bar of bars) {
      bar.setAttribute("aria-pressed", bar.value === column.value);
    }
    shown.value = `${visible.toLocaleString("en")} of the ${total.toLocaleString("en")} rows on this page`;
  }

  for (const bar of bars) {
    bar.addEventListener("click", () => {
      column.value = column.value === bar.value ? "" : bar.value;
      apply();
      filters.scrollIntoView({ block: "nearest" });
    });
  }
  filters.addEventListener("input", apply);
  filters.addEventListener("submit", (event) => event.preventDefault());
  filters.hidden = false;
  apply();
}

if (filters) {
  setUpFilters();
}
