#import "theme.typ": data-fonts, muted
#let data = json("data.json")
#let side = data.side_mm * 1mm
#set document(title: "crackline scale target, " + str(data.side_mm) + " mm")
#set page(width: data.paper_mm.at(0) * 1mm, height: data.paper_mm.at(1) * 1mm, margin: 14mm)
#set text(font: data-fonts, size: 10pt, fill: muted)

// Ticks with no baseline: a long line on the wall could be taken for a crack.
#let ruler(unit, count, parts, name) = box(width: unit * count, height: 10mm, {
  for tick in range(count * parts + 1) {
    let long = calc.rem(tick, parts) == 0
    let length = if long { 4.5mm } else if calc.rem(2 * tick, parts) == 0 { 3.2mm } else { 2mm }
    let x = unit * tick / parts
    place(left + top, dx: x, line(angle: 90deg, length: length, stroke: 0.15mm + black))
    if long {
      place(left + top, dx: x - 10mm, dy: 5.5mm, box(width: 20mm, align(center, name(calc.quo(tick, parts)))))
    }
  }
})

#align(center)[
  #block(height: 1fr, align(horizon, image("marker.svg", width: side, height: side)))
  #text(size: 15pt, weight: "bold")[#str(data.side_mm) mm marker, id #data.marker_id] \
  #raw("crackline inspect PHOTOS -o SURVEY --marker-mm " + str(data.side_mm))

  Print at 100% ("actual size") on matt paper, and check a ruler below against a real one. \
  If they differ, measure the black square and give that size. \
  Fix the sheet flat on the wall, near the crack and not over it.

  #ruler(10mm, 10, 10, n => if n == 10 [100 mm] else [#(10 * n)]) \
  #ruler(1in, 4, 8, n => if n == 4 [4 in] else [#n])
]
