// The order of the document: page one, the contents, then each section.
#import "/theme.typ": colour, look, report, style, words
#import "/blocks.typ": blocks

#show: style

#let masthead = {
  let titles = {
    text(8.5pt, colour.accent, weight: 500, words(report.subtitle))
    v(8pt, weak: true)
    text(if report.title.len() > 70 { 15pt } else { 23pt }, weight: 600, words(report.title))
    if report.author != "" {
      v(9pt, weak: true)
      text(colour.muted, words(report.author))
    }
  }
  let logo = if look.logo { box(width: 110pt, height: 38pt, align(right, image("/logo", height: 100%, fit: "contain"))) }
  block(below: 14pt, grid(columns: (1fr, auto), column-gutter: if look.logo { 16pt } else { 0pt }, titles, logo))
}

#let section(part) = {
  [#heading(words(part.title))#label(part.id)]
  blocks(part.blocks)
}

#let (first, ..rest) = report.sections
#let opening(count) = {
  masthead
  show heading.where(level: 1): none
  section(first + (blocks: first.blocks.slice(0, count)))
}

#if rest == () {
  opening(first.blocks.len())
} else {
  context {
    // Page one keeps the findings that fit on it, and at least one. The others follow the contents.
    let room = (width: page.width - 2 * page.margin.left, height: page.height - page.margin.top - page.margin.bottom)
    let count = first.blocks.len()
    while (
      count > 1
        and first.blocks.slice(count - 2, count).all(part => part.block == "Callout")
        and measure(opening(count), width: room.width.length).height > room.height.length
    ) { count -= 1 }
    opening(count)

    let (later, overflow) = (rest, first.blocks.slice(count))
    if later.first().id == "more-findings" {
      later.first().blocks = overflow + later.first().blocks
    } else if overflow != () {
      later.insert(0, (id: "more-findings", title: "More findings", blocks: overflow))
    }
    block(breakable: false, above: 24pt, outline(title: "Contents", depth: 1))
    context if here().page() == 1 { pagebreak(weak: true) }
    later.map(section).join()
  }
}
