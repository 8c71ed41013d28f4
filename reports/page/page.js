"use strict";

// The page is whole without this script, which adds filtering, copying and links into closed findings.

for (const matrix of document.querySelectorAll(".matrix")) {
  const form = matrix.querySelector("form");
  const { text, verdict, rule, shown } = form.elements;
  const rows = [...matrix.querySelectorAll("tbody tr")];
  const matches = (row) => {
    const cells = [...row.querySelectorAll("td")].filter((_, i) => rule.value === "" || i === Number(rule.value));
    return (
      row.dataset.text.toLowerCase().includes(text.value.trim().toLowerCase()) &&
      cells.some((cell) => (verdict.value ? cell.className === verdict.value : cell.className))
    );
  };
  const filter = () => {
    for (const row of rows) row.hidden = !matches(row);
    shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  filter();
}

for (const button of document.querySelectorAll(".copy")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  button.addEventListener("click", () =>
    navigator.clipboard.writeText(button.previousElementSibling.textContent).then(
      () => (button.textContent = "Copied"),
      () => getSelection().selectAllChildren(button.previousElementSibling),
    ),
  );
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

document.addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
reveal(location.hash);
