// The overview's filters. They are kept after the # of the address, which also works for a page opened from disk.

// Laying out a thousand rows takes a browser far longer than searching them. catalog.css has this number too.
const FIRST_ROWS = 50;
const MOST_MATCHES = 4;
const FLAGS = ["sunset", "gaps"];

const form = document.getElementById("filters");
const sections = [...document.querySelectorAll("#lists > section")].map((node) => ({
  node,
  list: node.querySelector(".list"),
  rest: node.querySelector(".rest"),
  rows: [...node.querySelector(".list").children].map((item) => ({ item, ...item.dataset })),
  found: [],
}));
let shownFilters = null;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function counted(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

// The part of an entry's text around the word that was found, with that word highlighted.
function excerpt({ text, lower, keywords }, word) {
  if (keywords || !word) return [text];
  const start = lower.indexOf(word);
  const end = start + word.length;
  const before = (start > 40 ? "…" : "") + text.slice(Math.max(start - 40, 0), start);
  const after = text.slice(end, end + 60) + (text.length > end + 60 ? "…" : "");
  return [before, element("mark", text.slice(start, end)), after];
}

function withMatches({ row, matches }) {
  row.item.querySelector(".matches")?.remove();
  // The row's heading already shows its name.
  const listed = matches.filter(({ entry }) => entry.kind !== "name");
  if (!listed.length) return row.item;
  const list = element("ul");
  list.className = "matches";
  for (const { entry, sought } of listed.slice(0, MOST_MATCHES)) {
    const link = element("a", ...excerpt(entry, sought));
    link.href = entry.link.includes("/") ? entry.link : row.address + entry.link;
    list.append(element("li", `${entry.kind}: `, link));
  }
  const others = listed.length - MOST_MATCHES;
  if (others > 0) list.append(element("li", `and ${counted(others, "more match", "more matches")}`));
  row.item.querySelector(".head").after(list);
  return row.item;
}

function showRows({ node, list, rest, found }, most) {
  list.replaceChildren(...found.slice(0, most).map(withMatches));
  list.classList.remove("paged");
  node.hidden = !found.length;
  rest.hidden = found.length <= most;
  rest.textContent = `Show all ${counted(found.length, node.dataset.noun)}`;
}

function searched(rows, words) {
  if (!words.length) return rows.map((row) => ({ row, score: 0, matches: [] }));
  const found = [];
  for (const row of rows) {
    row.searchable ??= new Searchable(row.address);
    const result = row.searchable.search(words);
    if (result) found.push({ row, ...result });
  }
  return found.sort((a, b) => b.score - a.score);
}

function passes(row, filters, ignored) {
  return ["state", "owner", ...FLAGS].every(
    (key) => key === ignored || !filters.has(key) || filters.getAll(key).includes(row[key]),
  );
}

// Each tile counts the contracts that it would show, under all the other filters.
function showCounts(contracts, filters) {
  for (const tile of form.querySelectorAll("[data-count]")) {
    const name = tile.dataset.count;
    const [key, value] = FLAGS.includes(name) ? [name, "yes"] : ["state", name];
    tile.textContent = contracts.filter(({ row }) => row[key] === value && passes(row, filters, key)).length;
  }
}

function chosenFilters() {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
}

function applyFilters() {
  const filters = chosenFilters();
  if (`${filters}` === shownFilters) return;
  shownFilters = `${filters}`;
  const words = (filters.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  for (const section of sections) {
    const matching = searched(section.rows, words);
    if (section.node.id === "contracts") showCounts(matching, filters);
    section.found = matching.filter(({ row }) => passes(row, filters));
    showRows(section, FIRST_ROWS);
  }
  // The dashboards come first if one of them matches better than any contract.
  const best = (section) => section.found[0]?.score ?? 0;
  const [first] = [...sections].sort((a, b) => best(b) - best(a));
  if (first.node.previousElementSibling) first.node.parentNode.prepend(first.node);

  const counts = sections.map(
    ({ node, rows, found }) => `${found.length.toLocaleString("en")} of ${counted(rows.length, node.dataset.noun)}`,
  );
  document.getElementById("found").textContent = shownFilters ? `Found ${counts.join(" and ")}.` : "";
  document.getElementById("clear").hidden = !shownFilters;
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [owner, owners] = [given.get("owner"), form.elements.owner];
  if (owner && ![...owners.options].some((option) => option.value === owner)) owners.add(new Option(owner, owner));
  for (const field of form.querySelectorAll("[name]")) {
    if (field.type === "checkbox") field.checked = given.getAll(field.name).includes(field.value);
    else field.value = given.get(field.name) ?? "";
  }
  applyFilters();
}

function goTo(filters) {
  history.pushState(null, "", `#${filters}`);
  readAddress();
}

function moveFocus(target) {
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

// Left to the browser, a link within this page would replace the filters in the address.
function followLink(event) {
  const link = event.target.closest("a.owner, a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.matches(".owner")) {
    const filters = chosenFilters();
    filters.set("owner", link.closest("li").dataset.owner);
    goTo(filters);
    form.elements.owner.focus();
  } else {
    moveFocus(document.querySelector(link.hash));
  }
}

form.addEventListener("input", () => {
  applyFilters();
  history.replaceState(null, "", `#${shownFilters}`);
});
form.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("clear").addEventListener("click", () => {
  goTo("");
  form.elements.q.focus();
});
for (const section of sections) {
  section.rest.addEventListener("click", () => {
    showRows(section, Infinity);
    section.list.children[FIRST_ROWS].querySelector("a").focus();
  });
}
document.addEventListener("click", followLink);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== form.elements.q) {
    event.preventDefault();
    form.elements.q.focus();
  }
});
window.addEventListener("hashchange", readAddress);
// The browser may put earlier values back into the form when the reader returns to this page.
window.addEventListener("pageshow", readAddress);
readAddress();
