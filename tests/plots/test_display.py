import subprocess
import sys
from base64 import b64decode
from io import BytesIO

import matplotlib
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib import pyplot
from PIL import Image

from attnbook import plots
from attnbook.plots import _fonts
from attnbook.training import History

EVERY_PLOT = {
    "curves": lambda s, **alt: plots.curves({s: History([1.0], [1.0], [0.5], 1)}, **alt),
    "matrix": lambda s, **alt: plots.matrix(
        [[1]], rows=[s], columns=[s], row_title=s, column_title=s, title=s, **alt
    ),
    "bars": lambda s, **alt: plots.bars({s: 1}, label=s, reference=(s, 2), **alt),
    "intervals": lambda s, **alt: plots.intervals({s: {s: (1, 0, 2)}}, label=s, **alt),
    "confusion": lambda s, **alt: plots.confusion([s, "b"], ["b", s], **alt),
}


@pytest.mark.parametrize("make", EVERY_PLOT.values(), ids=EVERY_PLOT)
def test_a_notebook_gets_one_small_sharp_png_with_alt_text(make):
    settings = matplotlib.rcParams.copy()
    # As mathematics, this label would be a syntax error.
    data, metadata = DisplayFormatter().format(make(r"$\oops{$", alt="In words."))
    png = b64decode(data["image/png"])
    image = Image.open(BytesIO(png))
    assert metadata["image/png"] == {"alt": "In words.", "width": image.width // 2}
    assert image.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)
    assert len(png) < 40_000
    assert not pyplot.get_fignums()
    assert matplotlib.rcParams.copy() == settings


def test_later_drawing_gets_the_house_style_whatever_the_global_one():
    with matplotlib.style.context("dark_background"):
        axes = plots.figure("Two lines.", columns=2, sharey=True).axes[1]
        lines = axes.plot([[0, 1], [1, 0]], label=["a", "b"])
        title, legend = axes.set_title("Lines"), axes.legend()
    assert [line.get_color() for line in lines] == [
        plots.COLOURS["features"],
        plots.COLOURS["attention"],
    ]
    assert axes.get_title(loc="left") == "Lines"
    assert not legend.get_frame_on()
    assert title.get_color() == legend.texts[0].get_color() == axes.xaxis.label.get_color()
    assert matplotlib.colors.to_hex(title.get_color()) != "#ffffff"


def test_chinese_uses_an_installed_font():
    if _fonts._cjk_family() is None:
        pytest.skip("no CJK font is installed")
    # Boxes in place of the characters would make the two pictures the same.
    good, bad = (plots.bars({word: 1}, label="")._repr_mimebundle_()[0] for word in "好差")
    assert good["image/png"] != bad["image/png"]


def test_chinese_without_a_font_warns_once_with_the_remedy(monkeypatch):
    monkeypatch.setattr(_fonts, "_CJK_FAMILIES", [])
    with pytest.warns(UserWarning, match="fonts-noto-cjk") as caught:
        plot = plots.confusion(["好看", "难看"], ["好看", "好看"])
        plot._repr_mimebundle_()
        plot.figure.savefig(BytesIO())
    assert len(caught) == 1


def test_importing_the_package_loads_no_pictures():
    names = "{'matplotlib', 'attnbook.plots', 'attnbook.diagrams'}"
    code = f"import sys, attnbook; assert not {names} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
