const HOUR = 3600000;
const STALE_AFTER = 36 * HOUR;
const MOST_MATCHES = 4;

function warnIfStale() {
  const age = Date.now() - Date.parse(document.getElementById("made").dateTime);
  const notice = document.getElementById("stale");
  const length = age < 48 * HOUR ? `${Math.floor(age / HOUR)} hours` : `${Math.floor(age / 24 / HOUR)} days`;
  notice.hidden = age < STALE_AFTER;
  notice.textContent = notice.hidden ? "" : `This page was made ${length} ago, so what it shows may no longer be true.`;
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// A text cut down to what stands around the first word that it holds, with that word marked.
function excerpt(text, words) {
  const word = words.find((word) => text.toLowerCase().includes(word));
  const start = text.toLowerCase().indexOf(word);
  const end = start + word.length;
  const before = (start > 40 ? "…" : "") + text.slice(Math.max(start - 40, 0), start);
  const after = text.slice(end, end + 60) + (text.length > end + 60 ? "…" : "");
  return [before, element("mark", text.slice(start, end)), after];
}

function showMatches(item, matches, words) {
  item.querySelector(".matches")?.remove();
  if (!matches.length) return;
  const list = element("ul");
  list.className = "matches";
  for (const [kind, text, address] of matches.slice(0, MOST_MATCHES)) {
    const link = element("a", ...excerpt(text, words));
    link.href = address;
    list.append(element("li", `${kind}: `, link));
  }
  if (matches.length > MOST_MATCHES) list.append(element("li", `and ${matches.length - MOST_MATCHES} more`));
  item.append(list);
}

function filter(form) {
  const chosen = new FormData(form);
  const words = chosen.get("q").toLowerCase().split(/\s+/).filter(Boolean);
  const states = chosen.getAll("state");
  const counts = [];
  for (const section of document.querySelectorAll("main > section")) {
    const items = [...section.querySelectorAll(".list > li")];
    for (const item of items) {
      const entries = words.length ? SEARCH_INDEX[item.dataset.address] : [];
      const holds = (word) => (entry) => entry[1].toLowerCase().includes(word);
      item.hidden = !(
        words.every((word) => entries.some(holds(word))) &&
        (!states.length || states.includes(item.dataset.state)) &&
        ["owner", "gaps"].every((key) => !chosen.get(key) || chosen.get(key) === item.dataset[key])
      );
      const matches = item.hidden ? [] : entries.filter((entry) => words.some((word) => holds(word)(entry)));
      showMatches(item, matches, words);
    }
    const shown = items.filter((item) => !item.hidden).length;
    section.hidden = !shown;
    counts.push(`${shown} of ${items.length} ${section.id}`);
  }
  const address = new URLSearchParams([...chosen].filter(([, value]) => value)).toString();
  document.getElementById("found").textContent = address ? `Showing ${counts.join(" and ")}.` : "";
  return address;
}

// The filters stand after the #, which works for a page opened from disk too.
function filterAsAddressed(form) {
  const given = new URLSearchParams(location.hash.slice(1));
  const [owner, owners] = [given.get("owner"), form.elements.owner];
  if (owner && ![...owners.options].some((option) => option.value === owner)) owners.add(new Option(owner, owner));
  for (const field of form.querySelectorAll("[name]")) {
    if (field.type === "checkbox") field.checked = given.getAll(field.name).includes(field.value);
    else field.value = given.get(field.name) ?? "";
  }
  filter(form);
}

function startFilters(form) {
  form.addEventListener("input", () => history.replaceState(null, "", `#${filter(form)}`));
  form.addEventListener("submit", (event) => event.preventDefault());
  window.addEventListener("hashchange", () => filterAsAddressed(form));
  window.addEventListener("pageshow", () => filterAsAddressed(form));
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== form.elements.q) {
      event.preventDefault();
      form.elements.q.focus();
    }
  });
}

warnIfStale();
document.addEventListener("visibilitychange", warnIfStale);
setInterval(warnIfStale, HOUR);
document.querySelectorAll("#filters").forEach(startFilters);
