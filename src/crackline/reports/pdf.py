"""The report as a PDF."""

from pathlib import Path

from msgspec.structs import replace

from crackline.reports.content import survey_document
from crackline.reports.document import Document
from crackline.reports.findings import Findings
from crackline.reports.typeset import typeset

TEMPLATE = Path(__file__).with_name("report.typ")


def render(findings: Findings) -> bytes:
    return as_pdf(survey_document(findings))


def as_pdf(document: Document) -> bytes:
    return typeset(TEMPLATE, replace(document, pictures={}), document.pictures)
