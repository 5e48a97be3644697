// One document's tree: which of its rows show, and where they are on the screen.

const header = document.querySelector("header");
const main = document.querySelector("main");
let rows = [], sections = new Map();

const headOf = edu => (rows[edu].dataset.head === "" ? null : +rows[edu].dataset.head);
const levelOf = edu => +rows[edu].dataset.level;
const topOf = edu => rows[edu].getBoundingClientRect().top - header.offsetHeight;
const countWords = some => some.reduce((sum, row) => sum + +row.dataset.words, 0);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// A section is the rows of its heading, from `start`, and then the rest, from `body` to `end`.
function findSections() {
  return new Map(rows.flatMap((row, start) => {
    if (!row.dataset.end) return [];
    let body = start + 1;
    while (body < row.dataset.end && rows[body].dataset.block === "heading" && !rows[body].dataset.end) body++;
    return [[start, { body, end: +row.dataset.end }]];
  }));
}

// folds: the EDUs and headings that are folded. opened: the EDUs whose pruned branches show.
function showRows(level, folds, opened) {
  const dependents = rows.map(() => []);
  const order = [];
  rows.forEach((_, edu) => (dependents[headOf(edu)] ?? order).push(edu));
  const foldsSection = edu => sections.get(edu)?.end > edu + 1;
  // For each EDU, the nearest one above it in the tree that stays, or itself, and any that opened it.
  const [keepers, openers] = [[], []];
  for (const edu of order) {
    const head = headOf(edu);
    const isPruned = levelOf(edu) > level;
    openers[edu] = isPruned ? openers[head] ?? (opened.has(head) ? head : null) : null;
    const isCut = head !== null && (keepers[head] !== head || (folds.has(head) && !foldsSection(head)) || (isPruned && openers[edu] === null));
    keepers[edu] = isCut ? keepers[head] : edu;
    dependents[edu].forEach(own => order.push(own));
  }
  // Inner sections first, so that the outermost fold takes all.
  for (const [start, { body, end }] of [...sections].reverse()) {
    if (!keepers.slice(start, end).some((keeper, i) => keeper === start + i)) continue;
    for (let edu = start; edu < body; edu++) keepers[edu] = edu;
    if (folds.has(start)) keepers.fill(start, body, end);
  }
  const held = rows.map(() => []);
  rows.forEach((row, edu) => (row.hidden = keepers[edu] !== edu) && held[keepers[edu]].push(row));
  rows.forEach((row, edu) => markFold(row, folds.has(edu), opened.has(edu), held[edu]));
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

function markFold(row, isFolded, isOpened, hidden) {
  const note = row.querySelector(".folded");
  if (!note) return;
  row.querySelector(".number").ariaExpanded = !isFolded;
  note.ariaExpanded = isOpened && !isFolded;
  note.hidden = !hidden.length && !isOpened;
  if (note.hidden) return;
  const counts = `${counted(hidden.length, "EDU")} ${isFolded ? "folded" : "pruned"}, ${counted(countWords(hidden), "word")}`;
  note.textContent = isOpened && !isFolded ? "Prune again" : counts;
  if (isFolded && hidden.length) {
    const opening = document.createElement("bdi");
    const characters = [...hidden[0].querySelector(".words").textContent.trim()];
    opening.textContent = characters.slice(0, 40).join("") + (characters.length > 40 ? "…" : "");
    note.append(": ", opening);
  }
}

// A place is an EDU and how far below the header it is, or null at the top of the page.
function currentPlace() {
  const edge = header.offsetHeight;
  const edu = rows.findIndex(row => !row.hidden && row.getBoundingClientRect().bottom > edge + 10);
  return scrollY === 0 || edu < 0 ? null : { edu, top: topOf(edu) };
}

// isPinned: leave room below the text if the place needs it, as for a row under the pointer.
function scrollToPlace(place, isPinned) {
  let edu = place ? rows.findIndex((row, edu) => !row.hidden && edu >= place.edu) : -1;
  if (place && edu < 0) edu = rows.findLastIndex(row => !row.hidden);
  // A row that has become shorter, or that stands in for another, must still be in view.
  const top = edu < 0 ? 0 : Math.max(place.top, edu === place.edu ? 11 - rows[edu].offsetHeight : 0);
  const y = edu < 0 ? 0 : Math.max(0, scrollY + topOf(edu) - top);
  document.body.style.minHeight = isPinned ? `${y + innerHeight}px` : "";
  scrollTo(0, y);
}

new ResizeObserver(() => {
  document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`);
}).observe(header);
