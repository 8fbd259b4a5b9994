// Finds and ranks the entries of SEARCH_INDEX, which search.py writes and describes.

// The points for a word that is the whole text, that starts a word of the text, or that is anywhere in it.
const POINTS = {
  names: [1000, 60, 30],
  columns: [500, 40, 10],
  labels: [200, 20, 5],
  prose: [15, 8, 2],
};
const KEYWORD_POINTS = 200;
const LETTER = /[\p{L}\p{N}]/u;

class Searchable {
  constructor(address) {
    this.address = address;
    this.entries = [];
    for (const [group, entries] of Object.entries(SEARCH_INDEX[address])) {
      for (const [kind, text, link, keywords] of entries) {
        this.entries.push({ group, kind, text, link, keywords, lower: text.toLowerCase() });
      }
    }
    this.names = this.entries.filter((entry) => entry.group === "names").map((entry) => entry.lower);
  }

  // For `orders.amount`, the contract `orders` gives `amount`. Any other contract gives null.
  columnIn(word) {
    const name = this.names.find((name) => word.startsWith(`${name}.`));
    return name === undefined ? null : word.slice(name.length + 1);
  }

  // The score and the entries that matched, best first. It is null unless every word is found.
  search(words) {
    const matches = new Map();
    let score = 0;
    for (const word of words) {
      const column = this.columnIn(word);
      let best = 0;
      for (const entry of this.entries) {
        const sought = column !== null && entry.group === "columns" ? column : word;
        const points = pointsFor(entry, sought);
        if (points > (matches.get(entry)?.points ?? 0)) matches.set(entry, { entry, sought, points });
        best = Math.max(best, points);
      }
      if (!best) return null;
      score += best;
    }
    // A name of several words, such as "Board pack", is exact only for all of them together.
    if (words.length > 1 && this.names.includes(words.join(" "))) score += POINTS.names[0];
    return { score, matches: [...matches.values()].sort((a, b) => b.points - a.points) };
  }
}

function pointsFor(entry, word) {
  if (entry.keywords) return entry.keywords.includes(word) ? KEYWORD_POINTS : 0;
  const start = entry.lower.indexOf(word);
  if (start < 0) return 0;
  const [whole, atStart, anywhere] = POINTS[entry.group];
  if (word.length === entry.lower.length) return whole;
  return start === 0 || !LETTER.test(entry.lower[start - 1]) ? atStart : anywhere;
}
