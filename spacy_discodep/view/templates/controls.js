// What the buttons, the slider and the window's events do.

// Browsers limit how often the URL may change, so scrolling has to rest this long first.
const URL_DELAY_MS = 100;

/** Close the header's panels, except for one that holds the given element. */
function closePanels(except = null) {
  for (const menu of header.querySelectorAll("details")) {
    if (!menu.contains(except)) menu.open = false;
  }
  if (except !== searchBox && !matchList.contains(except)) matchList.hidden = true;
}

/** Add an EDU to `folded` or `opened`, or take it out, while its row stays where it is. */
function toggleBranch(edus, edu) {
  if (edus.has(edu)) edus.delete(edu);
  else edus.add(edu);
  setPlace(edu);
  redraw({ isPinned: true });
  writeUrl();
}

/** Act on a row's number, which folds, or on its note, which opens what it stands for. */
function pressRowButton(button) {
  const edu = eduAround(button);
  const number = rows[edu].querySelector(".number");
  toggleBranch(button === number || folded.has(edu) ? folded : opened, edu);
  // Safari gives no focus to a button that is clicked, and a note may have gone.
  (button.hidden ? number : button).focus({ preventScroll: true });
}

function skipToText() {
  const edu = placeInView()?.edu ?? visibleEdus()[0];
  rows[edu]?.focus({ preventScroll: scrollY > 0 });
}

function unfoldAll() {
  notePlace();
  folded.clear();
  opened.clear();
  level = Infinity;
  redraw();
  writeUrl();
}

function prune() {
  notePlace();
  level = slider.value === slider.max ? Infinity : Number(slider.value);
  opened.clear();
  redraw();
}

function clearLink() {
  notePlace();
  chooseLink(null);
  redraw();
  // The button that was pressed has gone.
  byId("links").querySelector("summary").focus();
  writeUrl();
}

function onClick(event) {
  const anchor = event.target.closest("a");
  const rowButton = event.target.closest(".edu button");
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  closePanels(anchor ? null : event.target);
  if (anchor?.id === "skip") {
    event.preventDefault();
    skipToText();
  } else if (anchor && !opensElsewhere) {
    event.preventDefault();
    goTo(parseHash(anchor.hash));
  } else if (rowButton) {
    pressRowButton(rowButton);
  }
}

let windowWidth = innerWidth;
let urlTimer;

function onScroll() {
  // A scroll that comes with a new width is the browser's doing, and not the reader's.
  if (windowWidth === innerWidth) notePlace();
  clearTimeout(urlTimer);
  urlTimer = setTimeout(writeUrl, URL_DELAY_MS);
}

function onResize() {
  // A phone changes only the height as it scrolls, which moves no text.
  if (windowWidth === innerWidth) return;
  windowWidth = innerWidth;
  if (place) place.top = Math.min(place.top, innerHeight / 2);
  redraw();
}

document.addEventListener("click", onClick);
document.addEventListener("focusin", (event) => closePanels(event.target));
documentChooser.addEventListener("change", () =>
  goTo({ index: documentChooser.selectedIndex }),
);
byId("previous").addEventListener("click", () => goTo({ index: current - 1 }));
byId("next").addEventListener("click", () => goTo({ index: current + 1 }));
byId("root").addEventListener("click", goToRoot);
byId("unfold").addEventListener("click", unfoldAll);
byId("difference").addEventListener("click", goToDifference);
byId("previous-link").addEventListener("click", () => goToNearbyLink(-1));
byId("next-link").addEventListener("click", () => goToNearbyLink(1));
byId("clear-link").addEventListener("click", clearLink);
slider.addEventListener("input", prune);
slider.addEventListener("change", () => writeUrl());

if (templates.length > 0) {
  addEventListener("scroll", onScroll);
  addEventListener("resize", onResize);
  addEventListener("popstate", readUrl);
  history.scrollRestoration = "manual";
  readUrl();
}
