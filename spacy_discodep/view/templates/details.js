// The details of one EDU's arc. They are in a bar at the foot of the window, since a tip
// beside the label could reach past the window's edge, and would cover the text.

const detailsBar = byId("details");

// The bar quotes so many characters of the head.
const HEAD_LENGTH = 100;

/** Show the details of the row that holds an element, and scroll the element clear of them. */
function showDetails(element) {
  const edu = eduAround(element);
  const [label, predictedLabel] = rows[edu].querySelectorAll(".label");
  const speaker = rows[edu].querySelector(".speaker");
  const title = makeElement("h2", `EDU ${edu}`);
  if (speaker) title.append(", said by ", makeElement("bdi", speaker.textContent));
  const arcs = predictedLabel
    ? [describeArc("Gold", label), describeArc("Predicted", predictedLabel)]
    : [describeArc("Relation", label)];
  byId("arc-details").replaceChildren(title, ...arcs);
  highlightArc(edu);

  detailsBar.hidden = false;
  publishHeight(detailsBar, "--details-height");
  element.scrollIntoView({ block: "nearest" });
  setPlace(edu);
}

function hideDetails() {
  detailsBar.hidden = true;
  highlightArc(null);
}

/** Make a list of all that a label knows of its arc, starting with its relation. */
function describeArc(relationTerm, label) {
  const list = makeElement("dl");
  const add = (term, ...description) => {
    list.append(makeElement("dt", term), makeElement("dd", ...description));
  };
  const relation = label.querySelector(".relation");
  add(relationTerm, makeElement("b", relation.textContent), `. ${relation.title}`);

  const { head, probability, relationProbability } = label.dataset;
  if (head) {
    const opening = makeElement("bdi", openingOf(Number(head), HEAD_LENGTH));
    add("Head", `EDU ${head}, `, makeElement("q", opening));
  }
  const probabilities = [];
  if (probability) probabilities.push(`${probability} for the head`);
  if (relationProbability) probabilities.push(`${relationProbability} for head and relation`);
  if (probabilities.length > 0) add("Probability", probabilities.join(", "));

  const signals = [...label.querySelectorAll("q")].map((signal) => signal.title);
  if (signals.length > 0) add("Signals", signals.join(", "));
  return list;
}

/** Pick out the arrows that point to an EDU. With null, pick out none. */
function highlightArc(edu) {
  for (const arc of main.querySelectorAll(".arc")) {
    arc.classList.toggle("highlighted", Number(arc.dataset.edu) === edu);
  }
}

// The bar follows a keyboard's focus. A pointer has to finish its click first, or the bar
// could slide in between the pointer and the button that it is pressing.
document.addEventListener("focusin", ({ target }) => {
  if (!target.matches(":focus-visible") || detailsBar.contains(target)) return;
  if (target.closest(".edu")) showDetails(target);
  else hideDetails();
});

// This captures the click, so that it comes before whatever else the click does.
document.addEventListener(
  "click",
  ({ target, detail: clickCount }) => {
    const isFromKeyboard = clickCount === 0;
    if (isFromKeyboard || detailsBar.contains(target)) return;
    if (target.closest(".edu .label") && !target.closest("a")) showDetails(target);
    else hideDetails();
  },
  { capture: true },
);
