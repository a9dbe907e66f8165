"""Compare two visits to a building, crack by crack."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import get_args

import numpy as np

from crackline.survey.grading import read_grading
from crackline.survey.pictures import as_jpeg
from crackline.survey.registration.layout import Layout
from crackline.survey.visits import stored
from crackline.survey.visits.album import Advance, Entry, album_of, entries_of
from crackline.survey.visits.changes import (
    Amount,
    Change,
    CloseUp,
    Comparison,
    State,
    Verdict,
    Visit,
    Wall,
)
from crackline.survey.visits.closeups import close_up, runs
from crackline.survey.visits.elevation import Unplaced
from crackline.survey.visits.evidence import read
from crackline.survey.visits.pairing import Case, cases_of
from crackline.survey.visits.stored import StoredComparison, SurveyLike
from crackline.survey.visits.table import summary_of
from crackline.survey.visits.verdicts import Difference, Finding, judge
from crackline.survey.visits.wall import PlacedWall, names
from crackline.values.arrays import Array
from crackline.values.scale import Scale
from crackline.values.units import Units
from crackline.values.view import View

OPEN_PHOTOS = 4
OTHER_CLOSE_UPS = 200  # every crack that grew gets one; of the rest, only so many
GAUGE_MM = 0.05  # a crack gauge's finest step
PLACING, READING = 0.6, 0.3  # shares of the time
UNMATCHED = "overlaps no photo of the other visit"


def compare(
    before: SurveyLike, after: SurveyLike, *, progress: Advance | None = None
) -> Comparison:
    """Align two surveys, and say of each crack, as reviewed, whether it grew.

    Neither needs a scale or a stitch. The result and its pictures are saved in `after`.
    `progress` is called with the share done, and may raise to cancel.
    """
    before, after = stored.as_survey(before), stored.as_survey(after)
    advance = progress or (lambda share: None)

    def save(rgb: Array) -> str:
        return stored.save_picture(after, stored.CLOSE_UPS, as_jpeg(rgb, 90))

    with after.lock("comparison"):
        inputs, before_inputs = stored.fingerprint(after), stored.fingerprint(before)
        earlier, later = entries_of(before), entries_of(after)
        entries, visits = (
            earlier + later,
            (range(len(earlier)), range(len(earlier), len(earlier + later))),
        )
        with album_of(entries) as album:
            layouts = album.walls(lambda share: advance(PLACING * share))
            walls = [_framed(entries, layout, visits[1]) for layout in layouts]
            walls.sort(key=lambda wall: not all(wall.only(visit).to_wall for visit in visits))
            halves = [[wall.only(visit) for visit in visits] for wall in walls]
            pictures = [
                [save(half.picture(album.thumbnail)) if half.to_wall else None for half in both]
                for both in halves
            ]
        pixels = lru_cache(OPEN_PHOTOS)(lambda photo: entries[photo].pixels())
        judged = _judged(walls, halves, pixels, advance)
        close_ups = _close_ups(judged, walls, pixels, save)
        units = read_grading(after).units
        lone = {
            photo
            for both in halves
            if not all(h.to_wall for h in both)
            for h in both
            for photo in h.to_wall
        }
        comparison = Comparison(
            before.path_of(".").name,
            after.path_of(".").name,
            "",
            [
                replace(
                    _change(place + 1, case, finding, walls[case.wall], units),
                    close_up=close_ups.get(place),
                )
                for place, (case, finding) in enumerate(judged)
            ],
            [
                Wall(name, wall.size, wall.scale and wall.scale.mm_per_px, *both)
                for name, wall, both in zip(names(walls), walls, pictures, strict=True)
            ],
            *(
                [Unplaced(entries[p].key, entries[p].source, UNMATCHED) for p in visit if p in lone]
                for visit in visits
            ),
        )
        path = after.relative_path(before.path_of("."))
        stored.save(after, StoredComparison(inputs, path, before_inputs, comparison))
    return replace(comparison, folder=str(after.folder))


def _framed(entries: Sequence[Entry], layout: Layout, later: range) -> PlacedWall:
    """The wall in pixels as large as the later photos', and turned as they are."""
    wall = PlacedWall(entries, layout.to_wall, (0, 0), layout.error_px)
    edges = [
        np.diff(wall.outline(photo)[[0, 1, 3, 2]], axis=0)[::2].sum(axis=0)
        for photo in wall.only(later).to_wall or wall.to_wall
    ]
    quarters = [round(math.atan2(y, x) / (math.pi / 2)) % 4 for x, y in edges]
    zoom = float(np.median([wall.zoom(photo) for photo in wall.only(later).to_wall] or [1]))
    resize = np.diag([1 / zoom, 1 / zoom, 1])
    turn = np.linalg.matrix_power(
        np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]), int(np.bincount(quarters).argmax())
    )
    to_wall = {photo: turn @ resize @ matrix for photo, matrix in layout.to_wall.items()}
    return PlacedWall.framed(entries, to_wall, layout.error_px / zoom)


def _judged(
    walls: Sequence[PlacedWall],
    halves: Sequence[Sequence[PlacedWall]],
    pixels: Callable[[int], View],
    advance: Advance,
) -> list[tuple[Case, Finding]]:
    """Every crack with its finding, the most pressing first."""
    cases, work = [], []
    for number, (before, after) in enumerate(halves):
        found, stretches = cases_of(number, before, after)
        cases += found
        work += [(stretch, walls[number]) for stretch in stretches]
    work.sort(key=lambda job: sorted(job[0].photos))  # so that each photo is decoded few times
    for done, (stretch, wall) in enumerate(work, start=1):
        read(stretch, wall, pixels)
        advance(PLACING + READING * done / len(work))
    judged = [(case, _finding(case)) for case in cases]
    order = get_args(Verdict).index
    return sorted(judged, key=lambda pair: (order(pair[1].change), -pair[0].whole.crack.length_px))


def _finding(case: Case) -> Finding:
    finding = judge(case.whole.crack, case.evidence, case.traced, case.after is not None)
    if (opened_mm := _by_gauge(case)) is None:
        return finding
    if opened_mm > GAUGE_MM:
        return replace(finding, change="wider")
    is_longer = finding.longer and finding.longer.is_real
    return replace(finding, change="longer" if is_longer else "unchanged")


def _by_gauge(case: Case) -> float | None:
    """The opening in millimetres, where the inspector gauged the crack on both visits."""
    before, after = (whole and whole.crack.readings.gauge_mm for whole in (case.before, case.after))
    return round(after - before, 4) if before and after else None


def _close_ups(
    judged: Sequence[tuple[Case, Finding]],
    walls: Sequence[PlacedWall],
    pixels: Callable[[int], View],
    save: Callable[[Array], str],
) -> dict[int, CloseUp]:
    grew = sum(finding.change in ("new", "wider", "longer") for _, finding in judged)
    wanted = list(enumerate(judged))[: grew + OTHER_CLOSE_UPS]
    wanted.sort(key=lambda job: sorted(job[1][0].evidence.photos[job[1][1].telling]))
    made = {}
    for place, (case, finding) in wanted:
        lines, at = case.whole.crack.lines, finding.telling
        ours, theirs = case.evidence.photos[at].tolist()
        views = (theirs, case.evidence.shift_px[at]), (ours, np.zeros(2))
        in_order = views if case.after else (views[1], views[0])
        made[place] = close_up(
            walls[case.wall], lines, finding.grown, lines.points[at], in_order, pixels, save
        )
    return made


def _change(number: int, case: Case, finding: Finding, wall: PlacedWall, units: Units) -> Change:
    states = []
    for whole in (case.before, case.after):
        if whole is None:
            states.append(None)
            continue
        crack = replace(whole.crack, scale=wall.scale)
        length = Amount(round(crack.length_px, 1), crack.length_mm and round(crack.length_mm, 2))
        width_px, width_mm = crack.width_px, crack.width_mm
        width = (
            None
            if width_px is None
            else Amount(round(width_px, 2), width_mm and round(width_mm, 4))
        )
        states.append(State(wall.sighting(whole.parts[0]), length, width))
    longer_by, wider_by = (
        _amount(finding.longer, wall.scale, 1),
        _amount(finding.wider, wall.scale, 3),
    )
    if (opened_mm := _by_gauge(case)) is not None:
        wider_by = Amount(None, opened_mm, None, GAUGE_MM)
    lacking: Visit = "before" if case.after else "after"
    not_seen_in = lacking if finding.reason else None
    lines = case.whole.crack.lines
    return Change(
        number,
        finding.change,
        summary_of(finding.change, finding.reason, not_seen_in, longer_by, wider_by, units),
        finding.reason,
        not_seen_in,
        states[0],
        states[1],
        longer_by,
        wider_by,
        finding.compared_share,
        case.wall,
        lines.split(lines.points.round(1)),
        runs(lines, finding.grown),
    )


def _amount(difference: Difference | None, scale: Scale | None, digits: int) -> Amount | None:
    if difference is None:
        return None
    px, error_px = round(difference.px, digits), round(difference.uncertainty_px, digits)
    if scale is None:
        return Amount(px, None, error_px)
    mm, error_mm = (
        px * scale.mm_per_px,
        math.hypot(error_px, px * scale.uncertainty) * scale.mm_per_px,
    )
    return Amount(px, round(mm, digits + 2), error_px, round(error_mm, digits + 2))
