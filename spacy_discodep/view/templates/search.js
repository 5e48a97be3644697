// Finding a document by a part of its name.

const searchBox = byId("search");
const matchList = byId("matches");

// More than these would not be read, and would slow the typing down.
const MAX_MATCHES = 50;

function withoutCaseOrAccents(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

function listMatches() {
  const wanted = withoutCaseOrAccents(searchBox.value.trim());
  const found = [...documentChooser.options].filter((option) =>
    withoutCaseOrAccents(option.dataset.name).includes(wanted),
  );
  const items = found.slice(0, MAX_MATCHES).map((option) => {
    const anchor = makeElement("a", option.dataset.name);
    anchor.href = `#doc=${option.index + 1}`;
    anchor.dir = "auto";
    return anchor;
  });
  if (found.length > MAX_MATCHES) items.push(`and ${found.length - MAX_MATCHES} more`);
  if (found.length === 0) items.push("No document has that name.");
  matchList.replaceChildren(...items.map((item) => makeElement("li", item)));
  matchList.hidden = wanted === "";
}

searchBox.addEventListener("input", listMatches);
searchBox.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  listMatches();
  if (!matchList.hidden) matchList.querySelector("a")?.click();
});
