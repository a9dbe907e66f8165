"""The XLSX and CSV schedules."""

import csv
import io

import openpyxl
import pytest
from reported import LONG, survey_of, usual

from crackline.reports import render_report
from crackline.survey.review import Review
from crackline.survey.schedule import write_schedule


def workbook(survey, **options):
    return openpyxl.load_workbook(io.BytesIO(render_report(survey, "xlsx", **options)))


def records(sheet):
    names, *rows = sheet.values
    return [dict(zip(names, row, strict=True)) for row in rows]


def test_the_csv_is_the_surveys_own_schedule(tmp_path):
    write_schedule(survey := usual(tmp_path))
    assert render_report(survey, "csv") == (survey.folder / "cracks.csv").read_bytes()


def test_the_workbook_has_the_csvs_columns_with_numbers_as_numbers(tmp_path):
    survey = usual(tmp_path)
    cracks = records(workbook(survey)["Cracks"])
    text = render_report(survey, "csv").decode("utf-8-sig")
    assert list(cracks[0]) == next(csv.reader(io.StringIO(text)))
    assert [(c["length_mm"], c["max_width_mm"], c["severity"]) for c in cracks] == [
        (60, 0.5, "0.3-1 mm"),
        (40, 2, "1-5 mm"),
        (60, 0.5, "0.3-1 mm"),
    ]


def test_unknown_is_an_empty_cell(tmp_path):
    first = records(workbook(usual(tmp_path, scale=None))["Cracks"])[0]
    assert (first["length_px"], first["length_mm"], first["severity"]) == (300, None, None)


@pytest.mark.parametrize(("units", "column", "total"), [("mm", "m", 0.16), ("in", "ft", 0.525)])
def test_the_quantities_add_up(tmp_path, units, column, total):
    rows = records(workbook(usual(tmp_path), units=units)["Quantities"])
    assert sum(row[f"length_{column}"] for row in rows) == pytest.approx(total, abs=0.001)
    assert sum(row["cracks"] for row in rows) == 3


def test_a_photo_with_no_crack_is_listed_with_what_it_could_show(tmp_path):
    last = records(workbook(usual(tmp_path))["Photos"])[-1]
    assert (last["source"], last["cracks"], last["finest_mm"]) == ("south/c.png", 0, 0.1)


@pytest.mark.parametrize("note", ["=1+1", "{=A1}", "mailto:x", "007"])
def test_a_note_is_never_a_formula_a_link_or_a_number(tmp_path, note):
    survey = survey_of(tmp_path, {"a.png": [LONG]})
    Review(survey, "a.png").note(1, note)
    (cell,) = (cell for cell in workbook(survey)["Cracks"][2] if cell.value == note)
    assert (cell.data_type, cell.hyperlink) == ("s", None)
