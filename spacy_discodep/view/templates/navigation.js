// Moving between documents and places. The URL holds all that the reader has chosen, as in
// #doc=2&edu=57&link=5&level=3&fold=4,9&open=7

const templates = document.querySelectorAll("template");
const documentChooser = byId("documents");
const slider = byId("level");

// The index of the open document.
let current = -1;
const foldedByDocument = [...templates].map(() => new Set());

// An EDU that is gone to lands so many pixels below the header, to show what comes before.
const LANDING_TOP = 40;

function openDocument(index) {
  if (index === current) return;
  current = index;
  main.replaceChildren(templates[index].content.cloneNode(true));
  readTree();
  readLinks();
  folded = foldedByDocument[index];
  opened = new Set();

  document.title = `${documentChooser.options[index].dataset.name} · Discourse tree`;
  documentChooser.selectedIndex = index;
  byId("previous").disabled = index === 0;
  byId("next").disabled = index === templates.length - 1;
  byId("root").disabled = !main.querySelector(".edu.root");
  byId("tree-names").hidden = !main.querySelector(".compared");
  byId("details").hidden = true;
  slider.max = allEdus().reduce((deepest, edu) => Math.max(deepest, levelOf(edu)), 0);
}

/** Bring the rows, the slider and the scrolling into line with what the reader has chosen. */
function redraw({ isPinned = false } = {}) {
  showRows();
  slider.value = Math.min(level, slider.max);
  byId("shown").value = `${countWords(visibleEdus())} of ${countWords(allEdus())} words`;
  scrollToPlace(isPinned);
}

/** Give what a URL's hash says. What it leaves out is undefined, or an empty list. */
function parseHash(hash) {
  const parameters = new URLSearchParams(hash.slice(1));
  const numbers = (name) => (parameters.get(name)?.match(/\d+/g) ?? []).map(Number);
  return {
    index: (numbers("doc")[0] ?? 1) - 1,
    edu: numbers("edu")[0],
    link: numbers("link")[0],
    level: numbers("level")[0],
    folded: numbers("fold"),
    opened: numbers("open"),
  };
}

function readUrl() {
  const wanted = parseHash(location.hash);
  openDocument(templates[wanted.index] ? wanted.index : 0);
  chooseLink(wanted.link ?? null);
  level = wanted.level ?? Infinity;
  folded = foldedByDocument[current] = new Set(wanted.folded);
  opened = new Set(wanted.opened);
  place = rows[wanted.edu] ? { edu: wanted.edu, top: history.state?.top ?? 0 } : null;
  redraw();
}

/** Put the reader's choices into the URL. With isNewStep, Back returns to the URL before. */
function writeUrl({ isNewStep = false } = {}) {
  // In a notebook's frame, the history is the notebook's.
  if (window !== window.top) return;
  const parts = [`doc=${current + 1}`];
  if (place) parts.push(`edu=${place.edu}`);
  if (chosenLink !== null) parts.push(`link=${chosenLink}`);
  if (level < Infinity) parts.push(`level=${level}`);
  if (folded.size > 0) parts.push(`fold=${[...folded].join(",")}`);
  if (opened.size > 0) parts.push(`open=${[...opened].join(",")}`);
  const url = `${location.href.split("#")[0]}#${parts.join("&")}`;
  if (isNewStep) history.pushState({ top: place?.top }, "", url);
  else history.replaceState({ top: place?.top }, "", url);
}

/**
 * Take a step that Back undoes: to a document, and perhaps to an EDU and a link in it.
 *
 * keepFocus: leave the focus on the control that was pressed, so that it can be pressed again.
 */
function goTo({ index = current, edu, link }, { keepFocus = false } = {}) {
  if (!templates[index]) return;
  notePlace();
  writeUrl();
  openDocument(index);
  if (link !== undefined) {
    chooseLink(link);
    reveal(linkedEdus());
  }
  place = rows[edu] ? { edu, top: LANDING_TOP } : null;
  if (place) reveal([edu]);
  redraw();
  if (place && !keepFocus) rows[edu].focus({ preventScroll: true });
  writeUrl({ isNewStep: true });
}

/** Go to the root or, of several, to the one after that last gone to. */
function goToRoot() {
  const roots = allEdus().filter((edu) => rows[edu].matches(".root"));
  goTo({ edu: roots[(roots.indexOf(place?.edu) + 1) % roots.length] });
}

/** Go to the link that is `step` after the chosen one. After the last comes the first. */
function goToNearbyLink(step) {
  const entry = linkEntries.at((chosenLink - 1 + step) % linkEntries.length);
  goTo(parseHash(entry.hash), { keepFocus: true });
}

/** Go to the first difference after the reader's place, or else in the next documents. */
function goToDifference() {
  notePlace();
  // The last step comes back to the start of the open document.
  for (let step = 0; step <= templates.length; step++) {
    const index = (current + step) % templates.length;
    const first = step === 0 && place ? place.edu + 1 : 0;
    const candidates = [...templates[index].content.querySelectorAll(".edu")];
    const edu = candidates.findIndex((row, i) => i >= first && row.dataset.differences);
    if (edu >= 0) {
      goTo({ index, edu });
      return;
    }
  }
}
