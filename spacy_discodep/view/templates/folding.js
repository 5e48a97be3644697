// Which rows show. The reader folds one branch or section, or prunes all with the slider.

// The deepest level that shows.
let level = Infinity;
// The EDUs and headings that are folded.
let folded = new Set();
// The EDUs whose pruned branches the reader has opened.
let opened = new Set();

// A fold's note quotes so many characters of what it hides.
const NOTE_LENGTH = 40;

/** Hide the rows and arcs that are folded or pruned, and show the rest. */
function showRows() {
  const hiddenBehind = rows.map(() => []);
  findStandIns().forEach((standIn, edu) => {
    rows[edu].hidden = standIn !== edu;
    if (standIn !== edu) hiddenBehind[standIn].push(edu);
  });
  hiddenBehind.forEach((hidden, edu) => writeFoldNote(edu, hidden));
  for (const arc of main.querySelectorAll(".arc")) {
    arc.hidden = rows[arc.dataset.edu].hidden || rows[arc.dataset.head].hidden;
  }
  markBoundaries(rows.filter((row) => !row.hidden));
}

/** Give each EDU's stand-in: itself if it shows, or else the EDU that it is hidden behind. */
function findStandIns() {
  const standIns = allEdus();
  const isInOpenedBranch = rows.map(() => false);
  for (const edu of edusTopDown()) {
    const head = headOf(edu);
    if (head === null) continue;
    const isTooDeep = levelOf(edu) > level;
    isInOpenedBranch[edu] = isTooDeep && (opened.has(head) || isInOpenedBranch[head]);
    const isPruned = isTooDeep && !isInOpenedBranch[edu];
    const isFolded = folded.has(head) && !foldsSection(head);
    const headIsHidden = standIns[head] !== head;
    if (isPruned || isFolded || headIsHidden) standIns[edu] = standIns[head];
  }
  // A section keeps its heading while any of it shows. Inner sections come first, so that
  // the outermost fold takes all.
  for (const [start, { body, end }] of [...sections].reverse()) {
    const anyShows = standIns.slice(start, end).some((standIn, i) => standIn === start + i);
    if (!anyShows) continue;
    for (let edu = start; edu < body; edu++) standIns[edu] = edu;
    if (folded.has(start)) standIns.fill(start, body, end);
  }
  return standIns;
}

/** Whether folding an EDU hides a section, rather than what depends on the EDU. */
function foldsSection(edu) {
  return sections.has(edu) && sections.get(edu).end > edu + 1;
}

/** Say below an EDU which EDUs are hidden behind it, if any are. */
function writeFoldNote(edu, hidden) {
  const note = rows[edu].querySelector(".fold-note");
  if (!note) return;
  const isFolded = folded.has(edu);
  const isOpened = opened.has(edu) && !isFolded;
  rows[edu].querySelector(".number").ariaExpanded = !isFolded;
  note.ariaExpanded = isOpened;
  note.hidden = hidden.length === 0 && !opened.has(edu);
  if (note.hidden) return;
  if (isOpened) {
    note.textContent = "Prune again";
    return;
  }
  const [edus, words] = [counted(hidden.length, "EDU"), counted(countWords(hidden), "word")];
  note.textContent = `${edus} ${isFolded ? "folded" : "pruned"}, ${words}`;
  if (isFolded && hidden.length > 0) {
    note.append(": ", makeElement("bdi", openingOf(hidden[0], NOTE_LENGTH)));
  }
}

function counted(number, noun) {
  return number === 1 ? `1 ${noun}` : `${number} ${noun}s`;
}

/** Mark where sentences and paragraphs end, and turns start, among the rows that show. */
function markBoundaries(visibleRows) {
  visibleRows.forEach((row, i) => {
    const { sentence, paragraph, turn } = row.dataset;
    const previous = visibleRows[i - 1];
    const next = visibleRows[i + 1] ?? row;
    row.classList.toggle("ends-sentence", sentence !== next.dataset.sentence);
    row.classList.toggle("ends-paragraph", paragraph !== next.dataset.paragraph);
    row.classList.toggle("starts-turn", turn !== previous?.dataset.turn);
  });
}

/** Undo whatever folding and pruning hides some EDUs. */
function reveal(edus) {
  for (const edu of edus) {
    for (let head = headOf(edu); head !== null; head = headOf(head)) folded.delete(head);
    for (const [start, { body, end }] of sections) {
      if (body <= edu && edu < end) folded.delete(start);
    }
  }
  showRows();
  for (const edu of edus) {
    if (rows[edu].hidden) level = Math.max(level, levelOf(edu));
  }
}
