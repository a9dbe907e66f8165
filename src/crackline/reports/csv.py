"""The schedule of cracks, with the columns of a survey's cracks.csv."""

from crackline.reports.findings import Findings
from crackline.survey.schedule import as_csv


def render(findings: Findings) -> bytes:
    return as_csv(findings.rows(), findings.units)
