// The keys: those that walk the tree from the focused row, and those that work anywhere.

const visibleDependents = (head) => visibleEdus().filter((edu) => headOf(edu) === head);
const lastBefore = (edu, edus) => edus.findLast((other) => other < edu);
const firstAfter = (edu, edus) => edus.find((other) => other > edu);

// Where each key leads from an EDU. It gives null or undefined if there is nowhere to go.
const MOVES = {
  ArrowUp: (edu) => lastBefore(edu, visibleEdus()),
  ArrowDown: (edu) => firstAfter(edu, visibleEdus()),
  ArrowLeft: (edu) => headOf(edu),
  ArrowRight: (edu) => visibleDependents(edu)[0],
  "Shift+ArrowUp": (edu) => lastBefore(edu, visibleDependents(headOf(edu))),
  "Shift+ArrowDown": (edu) => firstAfter(edu, visibleDependents(headOf(edu))),
  Home: () => visibleEdus()[0],
  End: () => visibleEdus().at(-1),
};

const SHORTCUTS = {
  l: () => openMenu(byId("links"), linkEntries[(chosenLink ?? 1) - 1]),
  n: () => byId("difference").click(),
  "?": () => openMenu(byId("key"), byId("key").querySelector(".panel")),
};

/** Give an EDU's row the focus, and show its details. */
function walkTo(edu) {
  // A head may lie in a folded section.
  if (rows[edu].hidden) {
    reveal([edu]);
    redraw();
  }
  rows[edu].focus({ preventScroll: true });
  showDetails(rows[edu]);
}

/** Open one of the header's menus, and focus an element in it, or else its button. */
function openMenu(menu, element) {
  menu.open = true;
  (element ?? menu.querySelector("summary")).focus();
}

function closeAll() {
  // The focus must not be left in a panel that has gone.
  document.activeElement.closest("header details")?.querySelector("summary").focus();
  closePanels();
  hideDetails();
}

function onKeyInRow(event, edu) {
  const { key, shiftKey, target } = event;
  const move = MOVES[shiftKey ? `Shift+${key}` : key];
  const scrollsSideways =
    target.matches(".scrolls") && ["ArrowLeft", "ArrowRight"].includes(key);
  if (move && !scrollsSideways) {
    event.preventDefault();
    walkTo(move(edu) ?? edu);
  } else if (key === "Enter" && target === rows[edu] && target.querySelector("button.number")) {
    toggleBranch(folded, edu);
  }
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeAll();
  const isTyping = event.target === searchBox || event.target === documentChooser;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const shortcut = SHORTCUTS[event.key.toLowerCase()];
  const edu = eduAround(event.target);
  if (shortcut) {
    event.preventDefault();
    shortcut();
  } else if (edu !== null) {
    onKeyInRow(event, edu);
  }
});
