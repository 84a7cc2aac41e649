const theme = document.getElementById("theme");
theme.hidden = false;
theme.onclick = () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};

const filters = document.getElementById("filters");
const criteria = [...document.querySelectorAll(".criterion")];
const texts = criteria.map((each) => each.textContent.toLowerCase());

function filter() {
  const { words, status, basis, feature, shown } = filters.elements;
  const wanted = words.value.toLowerCase().split(/\s+/);
  criteria.forEach((each, index) => {
    const open = !["covered", "deferred"].includes(each.dataset.status);
    each.hidden = !(
      ["", each.dataset.status, each.dataset.backing, open && "open"].includes(status.value) &&
      ["", each.dataset.basis].includes(basis.value) &&
      ["", each.closest("[data-feature]").dataset.feature].includes(feature.value) &&
      wanted.every((word) => texts[index].includes(word))
    );
  });
  for (const section of document.querySelectorAll("[data-feature]")) {
    section.hidden = !section.querySelector(".criterion:not([hidden])");
  }
  shown.value = `${criteria.filter((each) => !each.hidden).length} of ${criteria.length}`;
}

// A link may lead into a fold, or to a criterion that the filters hide.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    filters.reset();
    filter();
  }
  for (let parent = target; parent; parent = parent.parentElement) {
    if (parent.matches("details")) parent.open = true;
  }
  target.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link) reveal(link.hash);
});

// Of the many tiles only one is a tab stop; the arrow keys move among them.
const tiles = [...document.querySelectorAll(".tiles a")];
tiles.forEach((tile, index) => {
  tile.tabIndex = index ? -1 : 0;
  tile.onkeydown = (event) => {
    const next = tiles[index + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
    if (!next) return;
    [tile.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
});

if (filters) {
  const { words, unfold } = filters.elements;
  filters.hidden = false;
  filters.oninput = filter;
  filters.onsubmit = (event) => event.preventDefault();
  unfold.onclick = () => {
    const open = unfold.textContent === "Open all";
    for (const each of criteria) each.open = open;
    unfold.textContent = open ? "Close all" : "Open all";
  };
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === words) return;
    event.preventDefault();
    words.focus();
  });
  filter();
}
reveal(location.hash);
