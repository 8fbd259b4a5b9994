const box = document.getElementById("search");
const cards = [...document.querySelectorAll(".cards > li")];

function filter() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const card of cards) {
    const text = `${card.textContent} ${card.dataset.words}`.toLowerCase();
    card.hidden = !words.every((word) => text.includes(word));
  }
  const shown = cards.filter((card) => !card.hidden).length;
  document.getElementById("found").textContent = words.length ? `${shown} of ${cards.length} contracts` : "";
}

box.addEventListener("input", filter);
window.addEventListener("pageshow", filter);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== box) {
    event.preventDefault();
    box.focus();
  }
});
