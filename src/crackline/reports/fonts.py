"""The typefaces of a report. They come with the package, so every machine sets the same page."""

from pathlib import Path

import font_source_sans_pro
import noto_cjk_sans_jp_regular

TEXT_FAMILY = "Source Sans Pro"
CJK_FAMILY = "Noto Sans CJK JP"  # holds the Chinese and Korean characters too

_TEXT_FOLDER = Path(font_source_sans_pro.__file__).parent / "files"
REGULAR = _TEXT_FOLDER / "SourceSansPro-Regular.ttf"
SEMIBOLD = _TEXT_FOLDER / "SourceSansPro-Semibold.ttf"
CJK = Path(str(noto_cjk_sans_jp_regular.FONT_PATH))
FOLDERS = [_TEXT_FOLDER, CJK.parent]
