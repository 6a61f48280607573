"""Characters that matplotlib's own font lacks, Chinese above all."""

import re
import warnings
from collections.abc import Callable
from pathlib import Path
from weakref import WeakSet

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

# Best first: those of Linux, macOS and Windows, then the last resorts.
_CJK_FAMILIES = [
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",  # the only face that older matplotlibs find in Noto's collection
    "Noto Sans SC",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "SimHei",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
    "Droid Sans Fallback",
]
_CJK_FILE = re.compile(r"NotoSans(CJK|SC)|SourceHanSans|wqy-", re.IGNORECASE)
_MISSING_GLYPH = r"Glyph (\d+) .*missing from"

_warned: WeakSet[Figure] = WeakSet()


def draw_with_fallback(figure: Figure, draw: Callable[[], None]) -> None:
    """Call `draw`, with a CJK font if one is needed, and warn once a figure if that fails."""
    labels = _labels(figure)
    if any(_is_wide(label.get_text()) for label in labels) and (family := _cjk_family()):
        for label in labels:
            if family not in label.get_fontfamily():
                label.set_fontfamily([*label.get_fontfamily(), family])

    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _MISSING_GLYPH)
        draw()
    missing = {}
    for warning in caught:
        if match := re.match(_MISSING_GLYPH, str(warning.message)):
            missing[chr(int(match[1]))] = True
        else:
            warnings.warn(warning.message, stacklevel=2)
    if missing and figure not in _warned:
        _warned.add(figure)
        warnings.warn(
            f"The plot's fonts lack {''.join(missing)[:8]!r}, so it shows boxes instead. For "
            "Chinese, install Noto Sans CJK (on Colab, Debian or Ubuntu: "
            "`apt-get install fonts-noto-cjk`) and make the plot again.",
            stacklevel=2,
        )


def _labels(figure: Figure) -> list[Text]:
    for axes in figure.axes:
        # Tick labels have no text until someone asks for them.
        axes.get_xticklabels()
        axes.get_yticklabels()
    return figure.findobj(Text)


def _is_wide(text: str) -> bool:
    return any(character >= "\u2e80" for character in text)  # where the CJK blocks begin


def _cjk_family() -> str | None:
    manager = font_manager.fontManager
    # matplotlib's cached list misses any font that was installed after it was made.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        if _CJK_FILE.match(Path(path).name):
            manager.addfont(path)
    installed = set(manager.get_font_names())
    return next((family for family in _CJK_FAMILIES if family in installed), None)
