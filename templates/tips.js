// Exact values and whole names, on hover, focus and tap. Arrow keys walk through a chart's marks.
const tip = make("div", { id: "tip", role: "status", hidden: true });
const ring = make("div", { id: "ring", hidden: true });
(document.querySelector("main") ?? document.body).append(tip, ring);
// Here, since a user's page.css may not know of them.
document.head.prepend(make("style", {}, `
#tip, #ring { position: absolute; top: 0; left: 0; z-index: 3; pointer-events: none; }
#tip { max-width: min(320px, 92vw); padding: 6px 10px; border-radius: 6px; background: var(--ink); color: var(--paper); font-size: 13px; line-height: 1.4; }
#tip > :first-child { font-weight: 600; }
#ring { width: 10px; height: 10px; margin: -5px; border: 2px solid var(--ink); border-radius: 50%; }
`));
const charts = new WeakMap();

function showTip(lines, x, y, ringed) {
  tip.replaceChildren(...lines.map((line) => make("div", {}, line)));
  [tip.hidden, ring.hidden] = [false, !ringed];
  const left = Math.max(4, Math.min(x - tip.offsetWidth / 2, root.clientWidth - tip.offsetWidth - 4));
  const top = y - tip.offsetHeight - 12 < 60 ? y + 24 : y - tip.offsetHeight - 12;
  tip.style.translate = `${left + scrollX}px ${top + scrollY}px`;
  ring.style.translate = `${x + scrollX}px ${y + scrollY}px`;
}

function chartOf(svg) {
  if (!charts.has(svg)) {
    const [along, lines, marks] = JSON.parse(svg.dataset.tips);
    if (along === "y") marks.sort((a, b) => a[1] - b[1]);
    charts.set(svg, { along, lines, marks, current: 0 });
  }
  return charts.get(svg);
}

// A sparkline repeats the histogram or the levels on its card, so it borrows their values, which keeps pages small.
for (const spark of all("td > svg")) {
  const card = document.getElementById(spark.closest("tr").querySelector("a")?.hash.slice(1));
  const shown = card?.querySelector(".sides > :last-child > :first-child");
  if (!shown) continue;
  const histogram = shown.querySelector("[data-tips]");
  const bars = histogram ? binTips(histogram) : all(".bar[style]", shown).map((cell) => levelTip(cell.parentNode));
  const pitch = Math.min(120 / bars.length, 20);
  const marks = bars.map((_, bar) => [(bar + 0.43) * pitch, 20, 2 * bar, 2 * bar + 1]);
  if (marks.length) charts.set(spark, { along: "x", lines: bars.flat(), marks, current: 0 });
}

function binTips(histogram) {
  const { lines, marks } = chartOf(histogram);
  return marks.map(([, , span, rows]) => [lines[span], lines[rows]]);
}

function levelTip(row) {
  const [level, rows, share] = [...row.cells].map((cell) => cell.textContent.trim());
  return [level, `Rows: ${rows} (${share})`];
}

function showMark(svg, position) {
  const chart = chartOf(svg);
  chart.current = (position + chart.marks.length) % chart.marks.length;
  const [x, y, ...numbers] = chart.marks[chart.current];
  const place = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
  showTip(numbers.map((number) => chart.lines[number]), place.x, place.y, true);
}

function nearestMark(svg, { clientX, clientY }) {
  const { along, marks } = chartOf(svg);
  const pointer = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  const distances = marks.map(([x, y]) => Math.hypot(along === "y" ? 0 : x - pointer.x, along === "x" ? 0 : y - pointer.y));
  return distances.indexOf(Math.min(...distances));
}

function explain(event) {
  const name = event.target.closest("[data-tip]") ?? event.target.closest("a")?.querySelector("[data-tip]");
  const svg = event.target.closest("svg");
  if (name) {
    const { left, width, top } = name.getBoundingClientRect();
    showTip(name.dataset.tip.split("\n"), left + width / 2, top, false);
  } else if (svg?.dataset.tips || charts.has(svg)) {
    showMark(svg, event.type === "focusin" ? chartOf(svg).current : nearestMark(svg, event));
  } else {
    tip.hidden = ring.hidden = true;
  }
}

for (const type of ["pointermove", "pointerdown", "focusin"]) document.body.addEventListener(type, explain);
for (const element of all("[data-tips], [data-tip]:not(a *, summary *, th *, svg *)")) element.setAttribute("tabindex", 0);
addEventListener("keydown", (event) => {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") tip.hidden = ring.hidden = true;
  if (step && !event.altKey && event.target.dataset?.tips) {
    event.preventDefault();
    showMark(event.target, chartOf(event.target).current + step);
  }
});
