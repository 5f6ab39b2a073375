const root = document.documentElement;
const themeButton = document.getElementById("theme") ?? {};  // a user's template may leave it out
themeButton.hidden = false;
themeButton.onclick = () => {
  root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
};

const reading = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    document.querySelector(`nav a[href="#${target.id}"]`)?.setAttribute("aria-current", isIntersecting);
  }
}, { rootMargin: "-20% 0px -79% 0px" });
document.querySelectorAll("main > section").forEach((section) => reading.observe(section));

const orders = {
  "As listed": (a, b) => a.position - b.position,
  "Name": (a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }),
  "Most missing": (a, b) => b.missing - a.missing,
  "Most findings": (a, b) => b.findings - a.findings,
};

function control(tag, label, choices = []) {
  const element = document.createElement(tag);
  element.setAttribute("aria-label", label);
  choices.forEach((choice) => element.add(new Option(choice)));
  return element;
}

for (const section of document.querySelectorAll("[data-searchable]")) {
  const items = [...section.querySelectorAll("[data-keys]")].map((element, position) => (
    { element, position, ...JSON.parse(element.dataset.keys) }
  ));
  const search = Object.assign(control("input", "Search variables"), { type: "search", placeholder: "Search variables" });
  const filter = control("select", "Show", ["All types", "With findings", ...new Set(items.map((item) => item.type))]);
  const order = control("select", "Sort by", Object.keys(orders));
  const status = Object.assign(document.createElement("output"), { className: "note" });
  const controls = Object.assign(document.createElement("div"), { className: "controls" });
  controls.append(search, filter, order, status);
  section.querySelector("h2").after(controls);

  const update = () => {
    const words = search.value.trim().toLowerCase();
    for (const item of items) {
      const chosen = [true, item.findings > 0][filter.selectedIndex] ?? item.type === filter.value;
      item.element.hidden = !(chosen && item.name.toLowerCase().includes(words));
    }
    status.value = `${items.filter((item) => !item.element.hidden).length} of ${items.length} shown`;
  };
  search.oninput = filter.oninput = update;
  order.oninput = () => {
    items.sort((a, b) => orders[order.value](a, b) || a.position - b.position);
    items[0].element.parentNode.append(...items.map(({ element }) => element));
  };
  // A link must reach its card even when a search has hidden it.
  document.addEventListener("click", ({ target }) => {
    const id = target.closest("a")?.hash.slice(1);
    if (items.some(({ element }) => element.hidden && id && element.id === id)) {
      search.value = "";
      filter.selectedIndex = 0;
      update();
    }
  });
}
