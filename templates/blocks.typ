// How each kind of block looks on paper.
#import "/theme.typ": colour, report, words

#let names = report.names.map(name => (name, true)).to-dict()

// Columns are set as names, without quotation marks.
#let prose(value) = if "“" not in value { words(value) } else {
  let start = 0
  for quote in value.matches(regex("“([^“”]+)”")).filter(quote => quote.text.replace("\u{1f}", "") in names) {
    words(value.slice(start, quote.start))
    highlight(fill: colour.rule.lighten(35%), extent: 0.07em, radius: 1pt, top-edge: 0.82em, bottom-edge: -0.22em, words(quote.captures.first()))
    start = quote.end
  }
  words(value.slice(start))
}

#let hairline = 0.4pt + colour.rule
#let note(body) = block(spacing: 7pt, text(7.5pt, colour.muted, body))
#let caption(title) = if title != "" { block(sticky: true, below: 5pt, text(8pt, weight: 500, prose(title))) }
#let term(it) = note[#text(colour.ink, weight: 500, it.name + ":") #it.meaning]

#let emphasised(it) = if it.spans == () { prose(it.text) } else {
  for span in it.spans { (strong: strong, em: emph).at(span.style, default: body => body)(prose(span.text)) }
}

#let linked(it) = if type(it) == str { prose(it) } else if it.link == "" { emphasised(it) } else {
  link(label(it.link), text(colour.accent, prose(it.text)))
}

#let links(items) = items.map(linked).join(" · ")

// A bar is drawn in the inset that follows its number, which is `track` wide.
#let cell(it, track, groove) = if type(it) == str { prose(it) } else if "svg" in it {
  box(height: 0.7em, move(dy: -0.2em, image(bytes(it.svg), width: 8em, height: 1.05em, fit: "stretch")))
} else if it.bar != none {
  let bar(length, fill) = place(right, dx: 0.5em + length, dy: -0.05em, rect(width: length, height: 0.8em, fill: fill))
  if groove { bar((track - 0.5) * 1em, colour.page) }
  if it.bar > 0 { bar((track - 0.5) * calc.clamp(it.bar, 0.005, 1) * 1em, colour.s0) }
  it.text
} else { linked(it) }

#let sheet(it, fine, grooves) = {
  set text(if fine { 7pt } else { 8pt }, number-width: "tabular")
  set par(leading: 0.45em)
  let last = it.widths.len() - 1
  let rows = it.rows
  if it.headers == () { rows = rows.map(((name, value)) => (text(colour.muted, words(name)), words(value))) } else {
    rows = rows.map(row => row.map(value => cell(value, it.track, grooves)))
  }
  // In a long table, two hidden cells tie the first and the last rows together, so that none is stranded on a page.
  let tied = rows.len() > 14 and it.headers != ()
  if tied {
    rows = rows.enumerate().map(((number, row)) => row + if number in (0, rows.len() - 4) {
      (table.cell(rowspan: 4, breakable: false)[],)
    } else if 3 < number and number < rows.len() - 4 { ([],) } else { () })
  }
  caption(it.title)
  if rows != () {
    block(spacing: if fine { 6pt } else { 10pt }, table(
      columns: it.widths.map(width => width * 1fr) + if tied { (0pt,) } else { () },
      align: range(last + 1).map(column => if column < it.text_columns { left } else { right }),
      inset: range(last + 1).map(column => (
        left: if column == 0 { 0em } else { 0.5em },
        right: if column == last { 0em } else { 0.5em } + if column in it.bar_columns { it.track * 1em } else { 0em },
        y: if fine { 0.27em } else { 0.38em },
      )),
      stroke: (_, _) => (bottom: hairline),
      ..if it.headers != () {
        let heads = it.headers.map(name => table.cell(align: bottom, text(colour.muted, weight: 500, words(name))))
        (table.header(..heads, ..if tied { ([],) }, table.hline(stroke: 0.5pt + colour.grey)),)
      },
      ..rows.flatten(),
    ))
  }
}

#let chart(it) = block(width: 100%, {
  let (width, height) = it.size
  let largest = width * calc.min(if it.wide { 0.6 } else { 0.66 }, 460 / height) * 1pt
  caption(it.title)
  layout(room => align(
    if it.wide { center } else { left },
    image(bytes(it.svg), width: calc.min(room.width, largest), alt: it.title),
  ))
  if it.note != "" { note(prose(it.note)) }
})

#let headline(it) = block(width: 100%, inset: (x: 12pt, y: 11pt), radius: 4pt, fill: colour.page, below: 13pt, grid(
  columns: (1fr,) * calc.min(it.items.len(), if it.items.len() == 5 { 5 } else { 4 }),
  gutter: 12pt,
  ..it.items.map(((name, value)) => stack(
    spacing: 7pt,
    text(if value.len() > 12 { 9pt } else { 17pt }, weight: 600, words(value)),
    text(8pt, colour.muted, prose(name)),
  )),
))

#let callout(it) = {
  let tone = colour.at(it.severity)
  let story = {
    set par(leading: 0.52em, spacing: 7.5pt)
    let rank = text(7.5pt, tone, weight: 600)[#it.rank · #upper(it.severity)]
    if not report.one_page { par[#rank #h(3pt) #text(7.5pt, colour.muted, it.kind)] }
    let title = text(if it.folded { 9pt } else { 10.5pt }, weight: 600, prose(it.headline))
    par(if report.one_page [#rank #h(3pt) #title] else { title })
    set text(if it.folded { 7.8pt } else { 8.3pt })
    par(prose(it.message))
    if it.why != "" { par(text(colour.muted, prose(it.why))) }
    par[#text(weight: 500)[What to do.] #prose(it.advice)]
    it.terms.map(term).join()
    if it.links != () { note(links(it.links)) }
  }
  let body = if it.figure == none { story } else {
    grid(columns: (1fr, 46%), column-gutter: 14pt, story, chart(it.figure))
  }
  let frame = (width: 100%, breakable: false, spacing: 17pt, stroke: (left: 2pt + tone), inset: (left: 9pt, y: 2pt))
  [#block(..frame, body)#label(it.id)]
}

#let paragraph(it) = if it.tone == "note" { note(prose(it.text)) } else if it.tone == "lead" {
  block(sticky: true, below: 11pt, text(10.5pt, prose(it.text)))
} else if it.tone in ("sound", "caution", "unsafe") {
  let tone = (sound: colour.accent, caution: colour.medium, unsafe: colour.high).at(it.tone)
  let verdict = text(10.5pt)[#text(tone, weight: 600, it.lead) #prose(it.text)]
  block(spacing: 13pt, stroke: (left: 3pt + tone), inset: (left: 10pt, y: 5pt), verdict)
} else if it.tone == "warning" {
  block(text(colour.high, weight: 500, words(it.text)))
} else {
  // An introduction stays with what follows it; the author's paragraphs need not.
  block(sticky: it.spans == (), if it.lead != "" { text(weight: 600, it.lead + " ") } + emphasised(it))
}

#let digest(it) = block(below: 14pt, {
  block(sticky: true, below: 4pt, text(7.5pt, colour.muted, weight: 600, tracking: 0.04em, upper(it.title)))
  let line(item) = if type(item) == str { prose(item) } else {
    if item.lead != "" { text(weight: 600, item.lead + ": ") }
    if item.link == "" { prose(item.text) } else { link(label(item.link), prose(item.text)) }
  }
  grid(columns: 1fr, inset: (y: 5pt), stroke: (_, row) => if row > 0 { (top: hairline) }, ..it.items.map(line))
})

#let card(it, blocks) = block(width: 100%, stroke: (top: 0.7pt + colour.grey), inset: (top: 8pt), {
  block(below: 7pt, grid(
    columns: (1fr, auto),
    column-gutter: 12pt,
    [#heading(level: 2, outlined: false, bookmarked: true, words(it.title))#label(it.id)],
    text(8pt, colour.muted, it.tag),
  ))
  set text(7.5pt)
  block(below: 7pt, grid(columns: (20fr, 38fr), column-gutter: 24pt, blocks(it.left), blocks(it.right, grooves: false)))
  blocks(it.below.map(part => if part.block == "Folded" { part + (title: "") } else { part }), grooves: false)
})

// `fine` sets small print. `grooves` shows how long a bar of 100% would be.
#let blocks(items, fine: false, grooves: true) = for (position, it) in items.enumerate() {
  let inner = blocks.with(fine: fine, grooves: grooves)
  let kind = it.block
  if kind == "Sheet" {
    sheet(it, fine, grooves)
  } else if kind == "Text" {
    paragraph(it)
  } else if kind == "Together" {
    let is-card = it.blocks.first().block == "Card"
    let body = if is-card { card(it.blocks.first(), blocks) + inner(it.blocks.slice(1)) } else { inner(it.blocks) }
    block(breakable: false, spacing: if is-card { 15pt } else if fine { 6pt } else { 13pt }, body)
  } else if kind == "Row" {
    block(breakable: false, spacing: if fine { 6pt } else { 14pt }, grid(
      columns: (1fr,) * it.columns.len(),
      column-gutter: 2 * if fine { 7pt } else { 8pt },
      ..it.columns.map(inner),
    ))
  } else if kind == "Figure" {
    chart(it)
  } else if kind == "Folded" {
    caption(it.title)
    inner(it.blocks, fine: true)
  } else if kind == "Links" {
    note[#it.label: #links(it.items)]
  } else if kind == "Callout" {
    callout(it)
  } else if kind == "Card" {
    // It may be taller than a page, and only then is it split.
    let body = card(it, blocks)
    block(spacing: 15pt, layout(room => block(breakable: measure(body, width: room.width).height > 680pt, body)))
  } else if kind == "Heading" {
    heading(level: 2, prose(it.text))
  } else if kind == "Bullets" {
    let marked = if it.first == none { list } else { enum.with(start: it.first) }
    if it.title == "" { marked(..it.items.map(linked)) } else { digest(it) }
  } else if kind == "Term" {
    // An introduction stays with what it introduces, and so do the terms that it uses.
    let source = items.slice(0, position).rev().find(part => part.block != "Term")
    block(spacing: 7pt, sticky: source != none and source.at("tone", default: "") == "plain", term(it))
  } else {
    headline(it)
  }
}
