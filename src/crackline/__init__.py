"""Find and measure fine cracks in photos and video of buildings.

>>> found = crackline.inspect("wall.jpg", mm_per_px=0.2)
>>> [(crack.length_mm, crack.width_mm) for crack in found.cracks]
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crackline.pipeline import inspect as inspect
    from crackline.pipeline import measure as measure
    from crackline.survey.folder import Survey as Survey
    from crackline.values.crack import Crack as Crack
    from crackline.values.enhancement import Enhancement as Enhancement
    from crackline.values.errors import InputError as InputError
    from crackline.values.inspection import Inspection as Inspection
    from crackline.values.scale import Scale as Scale

__version__ = "0.1.0"

# Each name is imported when first used, so that `import crackline` and `--help` are instant.
_HOMES = {
    "Crack": "values.crack",
    "Enhancement": "values.enhancement",
    "InputError": "values.errors",
    "Inspection": "values.inspection",
    "Scale": "values.scale",
    "Survey": "survey.folder",
    "inspect": "pipeline",
    "measure": "pipeline",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'crackline' has no attribute {name!r}")
    return getattr(import_module(f"crackline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
