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
  let more = if rest.first().id == "more-findings" { rest.remove(0).blocks } else { () }
  context {
    let width = (page.width - page.margin.left - page.margin.right).length
    let spare(count) = (page.height - page.margin.top - page.margin.bottom).length - measure(opening(count), width: width).height

    // Page one keeps the findings that fit on it, and at least one. The others follow the contents.
    let count = first.blocks.len()
    while count > 1 and first.blocks.slice(count - 2, count).all(it => it.block == "Callout") and spare(count) < 0pt {
      count -= 1
    }
    opening(count)

    let overflow = first.blocks.slice(count) + more
    let shares-page-one = overflow == () and spare(count) > 80pt + 14pt * rest.len()
    if not shares-page-one and spare(count) >= 0pt { pagebreak(weak: true) }
    block(breakable: false, above: 24pt, outline(title: "Contents", depth: 1))
    if shares-page-one { pagebreak() }
    if overflow != () { section((id: "more-findings", title: "More findings", blocks: overflow)) }
  }
  rest.map(section).join()
}
