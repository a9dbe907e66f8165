import os
from pathlib import Path

import pytest

from crackline.sources.files import list_files


def listed(folder, names, given=None, is_output=lambda path: False):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    listing = list_files([folder / name for name in given or ["."]], is_output)
    return [path.relative_to(folder).as_posix() for path in listing.files], listing


def test_photos_and_videos_come_in_the_order_that_a_person_would_count(tmp_path):
    names = ["a/2.JPG", "a/10.heic", "balcony.MP4", "c.Tiff"]
    assert listed(tmp_path, names[::-1])[0] == names


def test_a_camera_card_s_own_files_are_passed_over_in_silence(tmp_path):
    clutter = ["._a.jpg", ".DS_Store", "Thumbs.db", "a.XMP", "a.SRT", "a.LRF", "a.MRK", "a.AAE"]
    clutter += [".thumbnails/a.jpg", "__MACOSX/a.jpg", "o.tif.ovr", "o.tif.aux.xml", "o.tfw"]
    files, listing = listed(tmp_path, ["a.jpg", *clutter])
    assert (files, listing.skipped, listing.failed) == (["a.jpg"], {}, {})


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("a.DNG", "raw"),
        ("a.cr3", "raw"),
        ("DJI_20240101_0001_T.JPG", "thermal"),
        ("FLIR0012.jpg", "thermal"),
        ("site_dsm.tif", "height model"),
        ("notes.pdf", "not a kind of file"),
    ],
)
def test_other_files_are_skipped_with_the_reason(tmp_path, name, reason):
    files, listing = listed(tmp_path, [name, "DJI_0001_W.JPG", "tandem.tif"])
    assert files == ["DJI_0001_W.JPG", "tandem.tif"]
    (line,) = listing.skipped.values()
    assert name in line
    assert reason in line


def test_a_file_that_is_named_outright_is_tried_whatever_its_suffix(tmp_path):
    assert listed(tmp_path, ["scan"], given=["scan"])[0] == ["scan"]


def test_a_file_given_twice_is_listed_once(tmp_path):
    assert listed(tmp_path, ["a/b.jpg"], given=["a", "a/b.jpg", "."])[0] == ["a/b.jpg"]


@pytest.mark.skipif(os.name == "nt", reason="links need special rights on Windows")
def test_a_link_back_to_a_folder_above_is_followed_once(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    assert listed(tmp_path, ["a.jpg"])[0] == ["a.jpg"]


def test_output_is_left_out_unless_it_is_asked_for(tmp_path):
    def is_output(path):
        return path.name == "uploads"

    assert listed(tmp_path, ["uploads/a.jpg"], is_output=is_output)[0] == []
    assert listed(tmp_path, [], ["uploads"], is_output)[0] == ["uploads/a.jpg"]


def test_a_folder_that_cannot_be_read_is_named_and_the_rest_go_on(tmp_path, monkeypatch):
    iterdir = Path.iterdir

    def refuse_one(folder):
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refuse_one)
    files, listing = listed(tmp_path, ["locked/a.jpg", "z.jpg"])
    assert files == ["z.jpg"]
    assert listing.failed[tmp_path / "locked"].endswith(
        "locked: cannot be read (Permission denied)"
    )
