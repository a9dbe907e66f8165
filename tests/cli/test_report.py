import csv

import pytest
from reported import usual, words
from small_photos import count_detections, schedule

from crackline.cli import main


def run(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(["report", *map(str, arguments)])
    return ended.value.code or 0


def test_the_flags_reach_the_pdf(tmp_path):
    survey, pdf = usual(tmp_path).folder, tmp_path / "new folder" / "out.pdf"
    grading = ["--standard", "eurocode2", "--exposure", "XC3"]
    assert run(survey, "--format", "pdf", "-o", pdf, "--client", "Harbour Trust", *grading) == 0
    assert "Client Harbour Trust" in words(pdf.read_bytes())
    assert "Eurocode 2, XC3: 0.3 mm limit" in words(pdf.read_bytes())


def test_a_scale_is_kept_and_a_standard_is_not(tmp_path, monkeypatch):
    survey, out = usual(tmp_path, scale=None).folder, tmp_path / "out.csv"
    detections = count_detections(monkeypatch)
    assert run(survey, "-o", out, "--mm-per-px", "1", "--standard", "bre251") == 0
    with out.open(encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    assert (float(first["length_mm"]), first["severity"]) == (300, "category 2: slight")
    assert schedule(survey)[0]["severity"] == "1-5 mm"
    assert not detections


def test_a_lost_photo_is_named_and_the_report_is_written(tmp_path, capsys):
    survey = usual(tmp_path).folder
    (tmp_path / "photos/south/b.png").unlink()
    assert run(survey, "-o", tmp_path / "out.html") == 0
    assert "b.png: is gone" in capsys.readouterr().err
    assert (tmp_path / "out.html").stat().st_size


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--standard", "nothing"], "no such standard"),
        (["--format", "docx"], "docx"),
        (["--mm-per-px", "0"], "above 0"),
    ],
)
def test_a_bad_flag_is_one_line_and_no_file(tmp_path, capsys, flags, cause):
    assert run(usual(tmp_path).folder, "-o", tmp_path / "out.pdf", *flags) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out.pdf").exists()
