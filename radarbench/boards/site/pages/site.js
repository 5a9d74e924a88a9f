"use strict";

for (const button of document.querySelectorAll("[data-copy]")) {
  const title = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    button.textContent = await navigator.clipboard.writeText(button.dataset.copy).then(() => "Copied", () => "Not allowed");
    setTimeout(() => (button.textContent = title), 1500);
  });
}

const table = document.getElementById("ranking");
if (table) {
  const rows = [...table.tBodies[0].rows];
  const headers = [...table.tHead.rows[0].cells];

  headers.forEach((header, column) =>
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const key = (row) => row.cells[column].dataset.value ?? row.cells[column].textContent.trim();
      const order = header.classList.contains("figure") ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
      // Rows without a value stay last, whichever way the others run.
      table.tBodies[0].append(...[...rows].sort((a, b) => !key(a) - !key(b) || sign * order(key(a), key(b))));
    }),
  );

  const filter = document.getElementById("filter");
  filter.hidden = false;
  filter.addEventListener("input", () => {
    const wanted = filter.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.querySelector("th a").textContent.toLowerCase().includes(wanted);
    const shown = rows.filter((row) => !row.hidden).length;
    document.getElementById("status").textContent = wanted ? `${shown} of ${rows.length} rows` : "";
  });
}
