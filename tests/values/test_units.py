import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crackline import InputError
from crackline.values.labels import Labels, labels_of
from crackline.values.units import as_mm, length_text, parse_length


@pytest.mark.parametrize(
    ("text", "mm"),
    [
        ("4.5m", 4500),
        ("4,5 m", 4500),
        ("50mm", 50),
        ("50", 50),
        ("2in", 50.8),
        (' 2" ', 50.8),
        ("4.5\u00a0Metres", 4500),
        ("0,125", 0.125),
        (".5cm", 5),
        ("1 1/2 in.", 38.1),
        ("1/8in", 3.175),
        ("6ft 3in", 1905),
        ("6'3\"", 1905),
        ("200 µm", 0.2),
        ("2E-1", 0.2),
    ],
)
def test_lengths_are_read_as_people_type_them(text, mm):
    assert parse_length(text) == pytest.approx(mm)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "m",
        "-4m",
        "0",
        "nan",
        "inf",
        "1e999",
        "4.5.6",
        "4 5",
        "4 yards",
        "1/0",
        "3m 4m",
        "1,234.5",
    ],
)
def test_what_is_not_a_length_is_refused(text):
    with pytest.raises(InputError):
        parse_length(text)


def test_a_comma_that_reads_two_ways_is_not_guessed():
    with pytest.raises(InputError, match=r"1\.500 or 1500"):
        parse_length("1,500 mm")
    assert parse_length("1,500 mm", decimal_comma=True) == 1.5


def test_a_bare_number_takes_the_unit_of_its_place():
    assert (as_mm(4.5, "m"), as_mm("45cm", "m")) == (4500, 450)
    with pytest.raises(InputError, match="no unit"):
        parse_length("4.5", bare=None)


@given(st.text("0123456789.,/ e-+'\"minftc²٣") | st.text())
def test_any_text_gives_a_positive_length_or_a_clear_refusal(text):
    try:
        assert 0 < parse_length(text) < math.inf
    except InputError as error:
        assert "\n" not in str(error)


@given(st.floats(30, 250_000), st.sampled_from(["mm", "in"]))
def test_a_shown_length_can_be_typed_back(mm, units):
    assert parse_length(length_text(mm, units)) == pytest.approx(mm, rel=0.05)


def test_labels_come_from_the_table_and_then_from_folders():
    assert labels_of("north/pier 3/a.jpg", Labels()) == Labels("north", "pier 3")
    assert labels_of("north/DCIM/100MEDIA/a.jpg", Labels(element="beam")) == Labels("north", "beam")
    assert labels_of("a.jpg", Labels()) == Labels()


def test_full_width_letters_and_digits_read_as_plain_ones():
    assert parse_length("\uff14\uff0e\uff15\uff4d") == 4500
