const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Every word must occur, whatever the case, the accents and the marks between words.
const plain = (text) => text.normalize("NFD").toLowerCase().replace(/[\p{M}\s_.-]/gu, "");
function matcher(query) {
  const words = query.split(/[\s_.-]+/).map(plain);
  return (plainText) => words.every((word) => plainText.includes(word));
}

// The reader's choices live in the history entry, so that Back and reload bring them back.
const controls = new Map();
let state = { ...history.state };
function remember(changes) {
  state = { ...state, ...changes };
  try { history.replaceState(state, ""); } catch { /* a notebook's frame has no history */ }
}
function control(key, label, choices, apply) {
  const element = choices
    ? make("select", {}, ...choices.map((choice) => new Option(choice)))
    : make("input", { type: "search", placeholder: label });
  element.setAttribute("aria-label", label);
  element.oninput = () => { remember({ [key]: element.value }); apply(); };
  controls.set(key, { element, apply, initial: element.value });
  return element;
}
function restore() {
  for (const [key, { element, initial }] of controls) element.value = state[key] ?? initial;
  new Set([...controls.values()].map(({ apply }) => apply)).forEach((apply) => apply());
}

const themeButton = document.getElementById("theme") ?? {};  // a user's template may leave it out
themeButton.hidden = false;
themeButton.onclick = () => {
  root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
  remember({ theme: root.dataset.theme });
};
if (state.theme) root.dataset.theme = state.theme;

const folds = all("details");
state.open?.forEach((open, position) => folds[position]?.toggleAttribute("open", open));
addEventListener("click", ({ target }) => {
  if (target.closest("summary")) setTimeout(() => remember({ open: folds.map((fold) => fold.open) }));
});

const nav = document.querySelector("nav");
const reading = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    const link = nav?.querySelector(`a[href="#${target.id}"]`);
    link?.setAttribute("aria-current", isIntersecting);
    if (link && isIntersecting) link.parentNode.scrollLeft = link.offsetLeft - link.parentNode.offsetLeft - 60;
  }
}, { rootMargin: "-30% 0px -69% 0px" });
all("main > section").forEach((section) => reading.observe(section));

{% include "search.js" %}

{# Tips read the tables before those are sorted. #}
{% include "tips.js" %}

{% include "tables.js" %}

// A link must reach its target even when that is filtered out or folded.
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  target?.querySelector(":scope.callout > details")?.toggleAttribute("open", true);
  if (target?.hidden) {
    remember({ search: "", ...Object.fromEntries(filters.map((key) => [key, undefined])) });
    restore();
  }
  target?.scrollIntoView();
}
addEventListener("popstate", () => {
  const earlier = history.state;
  state = { ...(earlier ?? state), theme: state.theme };
  remember({});
  if (earlier) restore(); else reveal();
});
addEventListener("click", ({ target }) => {
  if (location.hash && target.closest("a")?.hash === location.hash) reveal();  // this click adds no history entry
});
if (nav) new ResizeObserver(() => root.style.setProperty("--nav", `${nav.offsetHeight}px`)).observe(nav);
if (history.state) restore(); else reveal();
