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
#let opening(most) = {
  masthead
  show heading.where(level: 1): none
  section(first + (blocks: first.blocks.filter(it => it.block != "Callout" or it.rank <= most)))
}

#context {
  let width = (page.width - page.margin.left - page.margin.right).length
  let height = (page.height - page.margin.top - page.margin.bottom).length
  let needs(most) = measure(opening(most), width: width).height
  let most = first.blocks.filter(it => it.block == "Callout").len()
  if report.one_page {
    // It keeps the findings that fit, and shrinks if it is too long even without them.
    while most > 0 and needs(most) > height { most -= 1 }
    let needed = needs(most)
    if needed <= height { opening(most) } else {
      place(scale(height / needed * 100%, origin: top + left, block(width: width, height: needed, opening(most))))
    }
  } else {
    opening(most)
    if rest != () {
      block(breakable: rest.len() > 20, above: 24pt, outline(title: "Contents", depth: 1))
      if needs(most) + 80pt + 14pt * rest.len() < height { pagebreak() }
    }
  }
}
#rest.map(section).join()
