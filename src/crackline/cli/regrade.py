"""`crackline regrade`."""

from pathlib import Path

from crackline.cli import printable
from crackline.cli.options import GradingOptions, ScaleOptions


def run(
    survey: Path,
    /,
    *,
    scale: ScaleOptions = ScaleOptions(),  # noqa: B008
    grading: GradingOptions = GradingOptions(),  # noqa: B008
) -> None:
    """Change a survey's scale, standard or units without detecting again.

    Parameters
    ----------
    survey
        The survey folder. Whatever is not given stays as it was.
    """
    from crackline.survey.regrading import regrade
    from crackline.values.scale import no_scale_text

    done = regrade(survey, scale.scaling(), grading.chosen_standard(), grading.units)
    lines = [
        f"Photos: {done.photos}, {done.changed} with a new scale or labels.",
        f"Graded by: {done.grading.standard.title}.",
        *done.notes,
    ]
    if done.unscaled:
        lines.append(no_scale_text(done.unscaled, done.photos))
    print(*map(printable, lines), sep="\n")
