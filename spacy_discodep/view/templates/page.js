const [chooser, slider, shown, previous, next] =
  ["documents", "level", "shown", "previous", "next"].map(id => document.getElementById(id));
const main = document.querySelector("main");
const templates = document.querySelectorAll("template");
let rows = [];

function openDocument(index) {
  if (!templates[index]) return;
  chooser.selectedIndex = index;
  previous.disabled = index === 0;
  next.disabled = index === templates.length - 1;
  main.replaceChildren(templates[index].content.cloneNode(true));
  rows = [...main.querySelectorAll(".edu")];
  slider.max = rows.reduce((most, row) => Math.max(most, row.dataset.level), 0);
  slider.value = slider.max;
  scrollTo(0, 0);
  update();
}

function update() {
  const dependents = rows.map(() => []);
  const kept = [];
  rows.forEach((row, edu) => (dependents[row.dataset.head] ?? kept).push(edu));
  for (const edu of kept) {
    if (rows[edu].querySelector("[aria-expanded=false]")) continue;
    kept.push(...dependents[edu].filter(own => +rows[own].dataset.level <= +slider.value));
  }
  const isKept = new Set(kept);
  rows.forEach((row, edu) => (row.hidden = !isKept.has(edu)));
  for (const arc of main.querySelectorAll(".arc")) {
    arc.hidden = rows[arc.dataset.edu].hidden || rows[arc.dataset.head].hidden;
  }
  const visible = rows.filter(row => !row.hidden);
  visible.forEach((row, i) => {
    for (const unit of ["sentence", "paragraph"]) {
      row.classList.toggle(`ends-${unit}`, row.dataset[unit] !== (visible[i + 1] ?? row).dataset[unit]);
    }
  });
  const words = some => some.reduce((sum, row) => sum + +row.dataset.words, 0);
  shown.value = `${words(visible)} of ${words(rows)} words`;
}

main.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  target.setAttribute("aria-expanded", target.getAttribute("aria-expanded") === "false");
  update();
});
slider.addEventListener("input", update);
chooser.addEventListener("change", () => openDocument(chooser.selectedIndex));
previous.addEventListener("click", () => openDocument(chooser.selectedIndex - 1));
next.addEventListener("click", () => openDocument(chooser.selectedIndex + 1));
openDocument(0);
