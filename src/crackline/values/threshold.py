"""The one setting that trades misses for false alarms."""

from crackline.values.errors import InputError

DEFAULT_THRESHOLD = 0.5  # confidence is calibrated, so this reports what is more likely than not


def check_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise InputError(f"a threshold of {threshold}: give a number from 0 to 1")
