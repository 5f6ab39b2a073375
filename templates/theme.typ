// The report's data, and the paper, type and colours that it is set in.
#let report = json(bytes(sys.inputs.document))
#let look = json(bytes(sys.inputs.look))
#let colour = look.colours.pairs().map(((name, value)) => (name, rgb(value))).to-dict()

// A very long word arrives with marks where it may be broken. An empty box leaves no trace in copied text.
#let words(value) = if "\u{1f}" in value { value.split("\u{1f}").map(text).join(box()) } else { value }

#let unmarked(value) = value.replace("\u{1f}", "")

#let running-head = context if here().page() > 1 {
  // The section in force at the top of this page.
  let begun = query(heading.where(level: 1)).filter(it => {
    let start = it.location().position()
    start.page < here().page() or (start.page == here().page() and start.y < page.margin.top.length + 10pt)
  })
  let title = unmarked(report.title).clusters()
  set text(7.5pt, colour.muted)
  grid(
    columns: (2fr, 1fr),
    column-gutter: 12pt,
    align: (left, right),
    if title.len() > 60 { title.slice(0, 59).join() + "…" } else { title.join() },
    if begun != () { begun.last().body },
  )
}

#let style(body) = {
  set document(title: unmarked(report.title), author: (unmarked(report.author),).filter(it => it != ""), date: none)
  set page(
    paper: (a4: "a4", letter: "us-letter").at(look.paper),
    margin: (left: 18mm, right: 18mm, top: 20mm, bottom: 18mm),
    header: running-head,
    footer: context align(right, text(7.5pt, colour.muted, counter(page).display("1 / 1", both: true))),
  )
  set text(9pt, colour.ink, font: look.fonts, lang: "en", hyphenate: false, ligatures: false, overhang: false)
  set par(leading: 0.58em, spacing: 0.9em)
  set block(spacing: 9pt)
  set list(marker: text(colour.grey, "•"), spacing: 0.65em)
  show heading.where(level: 1): set text(15pt, weight: 600)
  show heading.where(level: 1): set block(above: 26pt, below: 11pt)
  show heading.where(level: 2): set text(10.5pt, weight: 600)
  show heading.where(level: 2): set block(above: 16pt, below: 8pt)
  set outline.entry(fill: text(colour.grey, repeat(gap: 3pt)[.]))
  show outline.entry: set block(above: 7pt)
  body
}
