// The list of a document's links, and the marks in the text of the one that is chosen.

const LINK_PARTS = ["antecedent", "consequent", "marker"];

let linkEntries = [];
// The number of the chosen link, counted from 1, or null.
let chosenLink = null;

/** Move the list of the document that was just put on the page into the header. */
function readLinks() {
  const list = main.querySelector(".link-list");
  byId("link-panel").replaceChildren(list);
  linkEntries = [...list.querySelectorAll("a")];
  byId("link-count").textContent = linkEntries.length;
  chooseLink(null);
}

/** Mark a link in the text and describe it in the header. With null, mark none. */
function chooseLink(number) {
  const entry = number === null ? undefined : linkEntries[number - 1];
  chosenLink = entry ? number : null;
  for (const other of linkEntries) other.ariaCurrent = other === entry;
  for (const piece of markedPieces()) {
    piece.classList.remove(...LINK_PARTS);
    delete piece.dataset.role;
  }
  byId("chosen-link").hidden = !entry;
  if (!entry) return;
  for (const part of entry.querySelectorAll("[data-part]")) markPart(part);
  describeLink(entry);
}

/** Mark the pieces of text that a side or a marker covers, and tag a side with its role. */
function markPart(part) {
  const ranges = JSON.parse(part.dataset.ranges);
  const pieces = [...main.querySelectorAll("[data-start]")].filter((piece) => {
    const offset = Number(piece.dataset.start);
    return ranges.some(([start, end]) => start <= offset && offset < end);
  });
  for (const piece of pieces) piece.classList.add(part.dataset.part);
  const role = part.querySelector(".role");
  if (role && pieces.length > 0) pieces[0].dataset.role = role.textContent;
}

function describeLink(entry) {
  const title = entry.querySelector(".link-title").cloneNode(true);
  byId("link-summary").replaceChildren(`${chosenLink} of ${linkEntries.length}: `, title);
  const address = new URLSearchParams(entry.hash.slice(1));
  for (const side of entry.querySelectorAll(".side")) {
    const anchor = byId(`go-to-${side.dataset.part}`);
    address.set("edu", side.dataset.edu);
    anchor.href = `#${address}`;
    anchor.textContent = side.querySelector(".role").textContent;
  }
}

function markedPieces() {
  return [...main.querySelectorAll(".antecedent, .consequent, .marker")];
}

/** Give the EDUs in which the chosen link lies. */
function linkedEdus() {
  return [...new Set(markedPieces().map(eduAround))];
}
