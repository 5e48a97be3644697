// The open document's tree, as its rows describe it. An EDU is an index into `rows`.

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");

let rows = [];
// For the first EDU of each heading: the first EDU below it, and the one after its section.
let sections = new Map();

/** Take in the rows of the document that was just put on the page. */
function readTree() {
  rows = [...main.querySelectorAll(".edu")];
  sections = new Map();
  rows.forEach((row, start) => {
    if (!row.dataset.sectionEnd) return;
    const end = Number(row.dataset.sectionEnd);
    let body = start + 1;
    while (body < end && continuesHeading(body)) body++;
    sections.set(start, { body, end });
  });
}

function continuesHeading(edu) {
  const { block, sectionEnd } = rows[edu].dataset;
  return block === "heading" && !sectionEnd;
}

/** Give an EDU's head, or null if it has none. */
function headOf(edu) {
  const { head } = rows[edu].dataset;
  return head === "" ? null : Number(head);
}

/** Give how far an EDU is from the core of the text, which has the level 0. */
function levelOf(edu) {
  return Number(rows[edu].dataset.level);
}

/** Give the EDU whose row holds an element, or null. */
function eduAround(element) {
  const row = element.closest(".edu");
  return row ? rows.indexOf(row) : null;
}

function allEdus() {
  return [...rows.keys()];
}

function visibleEdus() {
  return allEdus().filter((edu) => !rows[edu].hidden);
}

/** Give all the EDUs, each after its head. */
function edusTopDown() {
  const order = [];
  const dependents = rows.map(() => []);
  for (const edu of allEdus()) {
    if (headOf(edu) === null) order.push(edu);
    else dependents[headOf(edu)].push(edu);
  }
  // The loop also reaches the EDUs that it adds.
  for (const edu of order) {
    for (const dependent of dependents[edu]) order.push(dependent);
  }
  return order;
}

function countWords(edus) {
  return edus.reduce((sum, edu) => sum + Number(rows[edu].dataset.words), 0);
}

/** Give the first characters of an EDU, with "…" if it has more. */
function openingOf(edu, length) {
  const text = rows[edu].querySelector(".words").textContent;
  const characters = [...text.trim().replace(/\s+/g, " ")];
  return characters.slice(0, length).join("") + (characters.length > length ? "…" : "");
}

/** Make an element. Strings among its children become text, and never markup. */
function makeElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}
