"""Who and what a report is for."""

from dataclasses import dataclass, fields

from crackline.reports.text import storable


@dataclass(frozen=True)
class Project:
    """The details on a report's first page. Each is optional, and is printed as typed.

    Parameters
    ----------
    title
        The report's title. The default is the survey folder's name.
    site
        The building or its address.
    client
        Who the report is for.
    reference
        Your job number.
    company
        Your firm.
    reviewer
        Who signs. The default is the name given in the review.
    date
        The date of issue. The default is today.
    notes
        Your own remarks, printed under the summary.
    """

    title: str = ""
    site: str = ""
    client: str = ""
    reference: str = ""
    company: str = ""
    reviewer: str = ""
    date: str = ""
    notes: str = ""

    def __post_init__(self) -> None:
        for field in fields(self):
            text = storable(str(getattr(self, field.name) or "")).strip()
            object.__setattr__(self, field.name, text)
