// Lays out the blocks of document.py.
#import "theme.typ": *
#let report = json("data.json")

#set document(title: report.title, author: report.author)
// Without ligatures, a file name can be searched for and copied as it is spelled.
#set text(font: data-fonts, size: 9.5pt, fill: ink, ligatures: false, hyphenate: false)
#set par(leading: 0.55em, spacing: 1.1em)
#set block(spacing: 9pt)
#set list(marker: text(accent)[•], spacing: 0.75em)

#let stamp = box(stroke: 0.8pt + alert, inset: (x: 4pt), outset: (y: 2.5pt), radius: 1.5pt,
  text(alert, weight: 600)[DRAFT])
#set page(
  paper: report.paper,
  margin: (x: if report.paper == "a4" { 50.6pt } else { 59pt }, top: 62pt, bottom: 54pt),
  header: text(8pt, muted, grid(columns: (1fr, auto), column-gutter: 12pt,
    report.company, if report.draft { stamp })),
  footer: text(8pt, muted, grid(columns: (1fr, 50pt), align: (left, right),
    stroke: (top: 0.5pt + rule), inset: (top: 6pt),
    report.footer, context counter(page).display("1 / 1", both: true))),
)
#show heading: set text(accent, weight: 600)
#show heading.where(level: 1): set text(15pt)
#show heading.where(level: 1): set block(above: 20pt, below: 10pt)
#show heading.where(level: 2): set text(11.5pt)
#show heading.where(level: 2): set block(above: 18pt, below: 8pt)
#show heading.where(level: 3): set text(9.5pt, ink)
#show heading.where(level: 3): set block(above: 14pt, below: 6pt)

// A long name or hash has no spaces, and would run over its neighbour.
#let wrapped(words) = if words.len() < 28 { words } else {
  words.replace(regex("\S{28,}"), found => found.text.replace(
    regex("[^/_]{1,24}[/_]?"), part => part.text + "\u{0}",
  ).trim("\u{0}")).split("\u{0}").join(h(0.01pt))
}

#let cell(value) = if type(value) == str { wrapped(value) } else {
  if value.colour != "" {
    box(width: 6.5pt, height: 6.5pt, radius: 1pt, fill: rgb(value.colour), baseline: 0.5pt)
    h(3.5pt)
  }
  if value.link == "" { wrapped(value.text) } else {
    link(label(value.link), text(accent, wrapped(value.text)))
  }
  if value.detail != "" { linebreak(); text(7.5pt, muted, wrapped(value.detail)) }
}

#let schedule(it) = {
  set text(8.5pt, number-width: "tabular")
  set par(leading: 0.45em)
  let last = it.rows.len()
  set block(breakable: last > 8)
  table(
    columns: it.columns.map(column => column.share * 1fr),
    align: it.columns.map(column => if column.numeric { right } else { left }),
    // Words that follow figures are set further off.
    inset: it.columns.enumerate().map(((x, column)) => (y: 4pt, right: 4pt, left:
      if x > 0 and it.columns.at(x - 1).numeric and not column.numeric { 11pt } else { 4pt })),
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + accent } else { 0.4pt + rule }),
    fill: (_, y) => if y == 0 or (it.total and y == last) { tint },
    table.header(..it.columns.map(column => text(accent, weight: 600, column.title))),
    ..it.rows.flatten().map(cell),
  )
}

// Typst keeps a JPEG's decoded pixels until the end, but passes one inside an SVG through as it is.
#let photo(name, width, height) = image(
  bytes("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100'><image width='100' "
    + "height='100' preserveAspectRatio='none' href='" + name + "'/></svg>"),
  format: "svg", width: width, height: height, fit: "stretch",
)

#let picture(it) = block(breakable: false, {
  let (width, height) = it.size_pt.map(side => side * 1pt)
  let margin = it.margin_pt * 1pt
  block(width: width, height: height, below: 4pt, clip: true, {
    if it.jpeg != "" { place(dx: margin, dy: margin, photo(it.jpeg, width - margin, height - margin)) }
    if it.svg != "" { place(image(bytes(it.svg), format: "svg", width: width)) }
  })
  if it.caption != "" { block(text(8pt, muted, wrapped(it.caption))) }
})

#let draw(it) = if it.kind == "heading" {
  if it.new_page { pagebreak(weak: true) }
  let title = heading(level: it.level, bookmarked: it.level < 3, wrapped(it.text))
  if it.anchor == "" { title } else [#title#label(it.anchor)]
} else if it.kind == "paragraph" {
  if it.tone == "warning" {
    block(width: 100%, fill: rgb("#fdf4ec"), stroke: (left: 2pt + alert), inset: (x: 8pt, y: 6pt),
      text(9pt, wrapped(it.text)))
  } else if it.tone == "small" { par(text(8pt, muted, wrapped(it.text))) } else {
    par(wrapped(it.text))
  }
} else if it.kind == "bullets" {
  list(..it.items.map(wrapped))
} else if it.kind == "facts" {
  block(sticky: true, grid(
    columns: (auto, 1fr) * it.across, column-gutter: 10pt, row-gutter: 5.5pt,
    ..it.pairs.map(((name, value)) => (text(8.5pt, muted, name), text(8.5pt, wrapped(value))))
      .flatten(),
  ))
} else if it.kind == "tiles" {
  grid(columns: (1fr,) * it.pairs.len(), column-gutter: 8pt, fill: tint, inset: 9pt,
    ..it.pairs.map(((value, name)) => stack(spacing: 6pt,
      text(15pt, accent, weight: 600, value), text(8.5pt, muted, name))))
} else if it.kind == "table" {
  schedule(it)
} else if it.kind == "figure" {
  picture(it)
} else if it.kind == "beside" {
  let is_titled = it.stacks.any(blocks => blocks.len() > 0 and blocks.first().kind == "heading")
  block(breakable: false, above: if is_titled { 14pt } else { 9pt }, grid(
    columns: it.widths_pt.map(width => width * 1pt),
    column-gutter: 12pt,
    ..it.stacks.map(blocks => blocks.map(draw).join())))
} else if it.kind == "legend" {
  let keys = it.keys.map(key => box(cell(key)))
  block(text(8pt, keys.join(if it.stacked { linebreak() } else { h(12pt, weak: true) })))
} else if it.kind == "signature" {
  block(breakable: false, above: 26pt, grid(columns: (1fr,) * it.pairs.len(), gutter: 5pt,
    column-gutter: 18pt, align: bottom,
    ..it.pairs.map(((_, value)) => block(width: 100%, stroke: (bottom: 0.6pt + ink),
      inset: (bottom: 4pt), value)),
    ..it.pairs.map(((name, _)) => text(8pt, muted, name))))
} else if it.kind == "contents" {
  block(width: 100%, stroke: (y: 0.4pt + rule), inset: (y: 6pt), above: 12pt, context {
    let entry(title) = box(link(title.location(), text(8pt)[
      #text(accent, title.body) #h(1pt) #text(muted, str(title.location().page()))
    ]))
    query(heading.where(level: 1)).map(entry).join(h(9pt, weak: true))
  })
} else {
  panic("no layout for " + it.kind)
}

#block(width: 100%, stroke: (bottom: 1.5pt + accent), inset: (bottom: 12pt), below: 12pt, stack(
  spacing: 10pt,
  text(9.5pt, muted, weight: 600, upper(report.kind)),
  text(24pt, accent, weight: 600, wrapped(report.title)),
))
#for it in report.blocks { draw(it) }
