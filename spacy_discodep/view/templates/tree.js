// One document's tree: which of its rows show, and where they are on the screen.

const header = document.querySelector("header");
const main = document.querySelector("main");
let rows = [];

const headOf = edu => (rows[edu].dataset.head === "" ? null : +rows[edu].dataset.head);
const levelOf = edu => +rows[edu].dataset.level;
const topOf = edu => rows[edu].getBoundingClientRect().top;
const countWords = some => some.reduce((sum, row) => sum + +row.dataset.words, 0);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function showRows(level, folds) {
  const dependents = rows.map(() => []);
  const order = [];
  rows.forEach((_, edu) => (dependents[headOf(edu)] ?? order).push(edu));
  // For each EDU, the nearest one above it in the tree that shows, or itself.
  const keepers = [];
  for (const edu of order) {
    const head = headOf(edu);
    rows[edu].hidden = head !== null && (rows[head].hidden || folds.has(head) || levelOf(edu) > level);
    keepers[edu] = rows[edu].hidden ? keepers[head] : edu;
    dependents[edu].forEach(own => order.push(own));
  }
  const held = rows.map(() => []);
  rows.forEach((row, edu) => row.hidden && held[keepers[edu]].push(row));
  rows.forEach((row, edu) => markFold(row, folds.has(edu), held[edu]));
  for (const arc of main.querySelectorAll(".arc")) {
    arc.hidden = rows[arc.dataset.edu].hidden || rows[arc.dataset.head].hidden;
  }
  const visible = rows.filter(row => !row.hidden);
  visible.forEach((row, i) => {
    for (const unit of ["sentence", "paragraph"]) {
      row.classList.toggle(`ends-${unit}`, row.dataset[unit] !== (visible[i + 1] ?? row).dataset[unit]);
    }
  });
  return visible;
}

function markFold(row, isFolded, hidden) {
  const note = row.querySelector(".folded");
  if (!note) return;
  row.querySelector("button").ariaExpanded = !isFolded;
  note.hidden = !hidden.length;
  if (note.hidden) return;
  note.textContent = `${counted(hidden.length, "EDU")} ${isFolded ? "folded" : "pruned"}, ${counted(countWords(hidden), "word")}`;
  if (isFolded) {
    const opening = document.createElement("bdi");
    const characters = [...hidden[0].querySelector("p").textContent];
    opening.textContent = characters.slice(0, 40).join("") + (characters.length > 40 ? "…" : "");
    note.append(": ", opening);
  }
}

// A place is an EDU and its height on the screen, or null at the top of the page.
function currentPlace() {
  const edge = header.offsetHeight;
  const edu = rows.findIndex(row => !row.hidden && row.getBoundingClientRect().bottom > edge + 10);
  return scrollY === 0 || edu < 0 ? null : { edu, top: topOf(edu) };
}

function scrollToPlace(place) {
  const near = (_, edu) => !rows[edu].hidden && edu >= place.edu;
  let edu = place ? rows.findIndex(near) : -1;
  if (place && edu < 0) edu = rows.findLastIndex(row => !row.hidden);
  const y = edu < 0 ? 0 : Math.max(0, scrollY + topOf(edu) - place.top);
  // A page that has become shorter must still scroll that far.
  document.body.style.minHeight = `${y + innerHeight}px`;
  scrollTo(0, y);
}

new ResizeObserver(() => {
  document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`);
}).observe(header);
