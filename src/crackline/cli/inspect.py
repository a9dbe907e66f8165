"""`crackline inspect`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from crackline.cli import complain
from crackline.values.enhancement import Enhancement
from crackline.values.errors import InputError
from crackline.values.settings import ExtraPicture, Settings
from crackline.values.threshold import DEFAULT_THRESHOLD


def run(
    paths: Annotated[list[Path], Parameter(negative=())],
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    mm_per_px: float | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    save: Annotated[tuple[ExtraPicture, ...], Parameter(negative=())] = (),
    model: Path | None = None,
    enhancement: Annotated[Enhancement, Parameter(name="*", negative=())] = Enhancement(),  # noqa: B008
) -> int:
    """Find and measure the cracks in photos, into a survey folder.

    Parameters
    ----------
    paths
        Photos, and folders of them.
    output
        The survey folder, new or to add to.
    mm_per_px
        The size of a pixel on the wall. Without a scale, results are in pixels.
    threshold
        The least confidence to report, 0 to 1. Lower finds more, with more false alarms.
    save
        A further picture to write for each photo. May be repeated.
    model
        A model file to use in place of the shipped one.
    """
    settings = Settings(mm_per_px, threshold, enhancement, model, save)

    from crackline.cli.summary import Summary, with_progress
    from crackline.detect.network import load_network
    from crackline.sources.files import list_photos
    from crackline.survey.batch import inspect_files
    from crackline.survey.folder import Survey, is_output
    from crackline.survey.schedule import write_schedule

    load_network(model)
    listing = list_photos(paths, is_output)
    for line in [*(f"skipped {line}" for line in listing.skipped), *listing.failed]:
        complain(line)
    if not listing.photos:
        raise InputError(f"no photos in {', '.join(map(str, paths[:3]))}")
    survey = Survey.create(output)
    summary = Summary(skipped=len(listing.skipped), failed=len(listing.failed))
    try:
        outcomes = inspect_files(survey, listing.photos, settings)
        for outcome in with_progress(outcomes, len(listing.photos)):
            summary.add(outcome)
            if problem := outcome.failed or (outcome.skipped and f"skipped {outcome.skipped}"):
                complain(problem)
    finally:
        write_schedule(survey)
    summary.show(output)
    return 1 if summary.failed or not summary.photos else 0
