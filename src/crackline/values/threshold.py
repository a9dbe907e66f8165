"""The one setting that trades misses for false alarms."""

from crackline.values.errors import InputError

DEFAULT_THRESHOLD = 0.4  # chosen on the validation sets with benchmarks/accuracy.py


def check_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise InputError(f"a threshold of {threshold}: give a number from 0 to 1")
