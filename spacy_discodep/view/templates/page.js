// The controls, and the reader's state, which the URL holds: #doc=2&edu=57&level=3&fold=4,9&open=7

const byId = (id) => document.getElementById(id);
const [chooser, slider, search, matches, key] = [
  "documents",
  "level",
  "search",
  "matches",
  "key",
].map(byId);
const templates = document.querySelectorAll("template");
const folds = [...templates].map(() => new Set());
let current = -1,
  level = Infinity,
  opened = new Set(),
  place = null,
  settledAt = 0,
  width = innerWidth;

function openDocument(index) {
  if (index === current) return;
  chooser.selectedIndex = current = index;
  byId("previous").disabled = index === 0;
  byId("next").disabled = index === templates.length - 1;
  main.replaceChildren(templates[index].content.cloneNode(true));
  rows = [...main.querySelectorAll(".edu")];
  [sections, opened] = [findSections(), new Set()];
  document.title = `${chooser.options[index].dataset.name} · Discourse tree`;
  byId("sides").hidden = !main.querySelector(".compared");
  byId("root").disabled = !main.querySelector(".edu.root");
  slider.max = rows.reduce((most, _, edu) => Math.max(most, levelOf(edu)), 0);
}

function update(isPinned = false) {
  const visible = showRows(level, folds[current], opened);
  slider.value = Math.min(level, slider.max);
  byId("shown").value = `${countWords(visible)} of ${countWords(rows)} words`;
  scrollToPlace(place, isPinned);
  settledAt = scrollY;
}

// Until the reader scrolls, the place stays, even while its EDU is pruned away.
function notePlace() {
  if (scrollY !== settledAt) place = currentPlace();
  settledAt = scrollY;
}

function writeUrl(method = "replaceState") {
  // In a notebook's frame, the history is the notebook's.
  if (window !== top) return;
  const parts = [`doc=${current + 1}`];
  if (place) parts.push(`edu=${place.edu}`);
  if (level < Infinity) parts.push(`level=${level}`);
  if (folds[current].size) parts.push(`fold=${[...folds[current]]}`);
  if (opened.size) parts.push(`open=${[...opened]}`);
  history[method]({ top: place?.top }, "", `${location.href.split("#")[0]}#${parts.join("&")}`);
}

function numbersIn(hash, name) {
  return (new URLSearchParams(hash.slice(1)).get(name)?.match(/\d+/g) ?? []).map(Number);
}

function readUrl() {
  const numbers = (name) => numbersIn(location.hash, name);
  const [index, edu] = [numbers("doc")[0] - 1, numbers("edu")[0]];
  openDocument(templates[index] ? index : 0);
  level = numbers("level")[0] ?? Infinity;
  folds[current] = new Set(numbers("fold"));
  opened = new Set(numbers("open"));
  place = rows[edu] ? { edu, top: history.state?.top ?? 0 } : null;
  update();
}

// A step that Back undoes: to a document, and perhaps to one of its EDUs.
function go(index, edu) {
  if (!templates[index]) return;
  notePlace();
  writeUrl();
  openDocument(index);
  place = null;
  if (rows[edu]) {
    for (let head = headOf(edu); head !== null; head = headOf(head))
      folds[current].delete(head);
    sections.forEach(
      ({ body, end }, start) => body <= edu && edu < end && folds[current].delete(start),
    );
    showRows(level, folds[current], opened);
    if (rows[edu].hidden) level = Math.max(level, levelOf(edu));
    place = { edu, top: 40 };
  }
  update();
  rows[edu]?.focus({ preventScroll: true });
  writeUrl("pushState");
}

// After the reader's place, and then in the other documents in turn.
function goToDifference() {
  notePlace();
  for (let step = 0; step <= templates.length; step++) {
    const index = (current + step) % templates.length;
    const after = step ? -1 : (place?.edu ?? -1);
    const edu = [...templates[index].content.querySelectorAll(".edu")].findIndex(
      (row, edu) => row.dataset.differs && edu > after,
    );
    if (edu >= 0) return go(index, edu);
  }
}

function findDocuments() {
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const wanted = fold(search.value.trim());
  const found = [...chooser.options].filter((option) =>
    fold(option.dataset.name).includes(wanted),
  );
  const items = found.slice(0, 50).map((option) => {
    const link = document.createElement("a");
    Object.assign(link, {
      href: `#doc=${option.index + 1}`,
      textContent: option.dataset.name,
      dir: "auto",
    });
    return link;
  });
  if (found.length > items.length) items.push(`and ${found.length - items.length} more`);
  if (!found.length) items.push("No document has that name.");
  matches.replaceChildren();
  items.forEach((item) => matches.appendChild(document.createElement("li")).append(item));
  matches.hidden = !wanted;
}

function closePanels(except) {
  if (!key.contains(except)) key.open = false;
  if (except !== search && !matches.contains(except)) matches.hidden = true;
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const link = target.closest("a");
  closePanels(link ? null : target);
  const button = target.closest(".edu button");
  if (link?.id === "skip") {
    event.preventDefault();
    rows[currentPlace()?.edu ?? rows.findIndex((row) => !row.hidden)]?.focus({
      preventScroll: scrollY > 0,
    });
  } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(numbersIn(link.hash, "doc")[0] - 1, numbersIn(link.hash, "edu")[0]);
  } else if (button) {
    const edu = rows.indexOf(button.closest(".edu"));
    const toggled =
      button.matches(".number") || folds[current].has(edu) ? folds[current] : opened;
    if (!toggled.delete(edu)) toggled.add(edu);
    place = { edu, top: topOf(edu) };
    update(true);
    // Safari gives no focus to a button that is clicked, and a note may have gone.
    (button.hidden ? rows[edu].querySelector(".number") : button).focus({
      preventScroll: true,
    });
    writeUrl();
  }
});
document.addEventListener("focusin", ({ target }) => closePanels(target));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closePanels(null);
  const isTaken =
    event.ctrlKey || event.metaKey || event.altKey || [search, chooser].includes(event.target);
  if (event.key?.toLowerCase() === "n" && !isTaken) byId("difference").click();
});
byId("difference").addEventListener("click", goToDifference);
search.addEventListener("input", findDocuments);
search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  findDocuments();
  if (!matches.hidden) matches.querySelector("a")?.click();
});
slider.addEventListener("input", () => {
  notePlace();
  level = slider.value === slider.max ? Infinity : +slider.value;
  opened.clear();
  update();
});
slider.addEventListener("change", () => writeUrl());
byId("unfold").addEventListener("click", () => {
  notePlace();
  folds[current].clear();
  opened.clear();
  level = Infinity;
  update();
  writeUrl();
});
byId("root").addEventListener("click", () => {
  // Of several roots, the one after that last gone to.
  const roots = rows.flatMap((row, edu) => (row.matches(".root") ? [edu] : []));
  go(current, roots[(roots.indexOf(place?.edu) + 1) % roots.length]);
});
chooser.addEventListener("change", () => go(chooser.selectedIndex));
byId("previous").addEventListener("click", () => go(current - 1));
byId("next").addEventListener("click", () => go(current + 1));

if (templates.length) {
  let timer;
  addEventListener("scroll", () => {
    if (width === innerWidth) notePlace();
    // Browsers limit how often the URL may change.
    clearTimeout(timer);
    timer = setTimeout(writeUrl, 100);
  });
  addEventListener("resize", () => {
    // A phone changes only the height as it scrolls, which moves no text.
    if (width === innerWidth) return;
    width = innerWidth;
    if (place) place.top = Math.min(place.top, innerHeight / 2);
    update();
  });
  addEventListener("popstate", readUrl);
  history.scrollRestoration = "manual";
  readUrl();
}
