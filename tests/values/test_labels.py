import pytest

from crackline.values.labels import Labels, labels_of


@pytest.mark.parametrize(
    ("source", "labels"),
    [
        ("north/pier 3/a.jpg", Labels("north", "pier 3")),
        ("uploads/a.jpg", Labels()),
        ("uploads/north/a.jpg", Labels("north")),
        ("live/2027-01-02 11.20.00 camera 0/snapshot.jpg", Labels()),
        ("2027-01-02 11.20.00 camera 0/snapshot.jpg", Labels()),
        ("live/a.jpg", Labels("live")),
    ],
)
def test_the_user_s_folders_are_labels_and_the_survey_s_own_are_not(source, labels):
    assert labels_of(source, Labels()) == labels
