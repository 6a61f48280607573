"""Tokens shaded by their weights, as HTML."""

from collections.abc import Sequence
from html import escape

from ._palette import COLOURS

# The strongest shade still leaves dark or light text readable.
_MAX_OPACITY = 0.6


def heat_map_html(tokens: Sequence[str], weights: Sequence[float], caption: str = "") -> str:
    if len(tokens) != len(weights):
        raise ValueError(f"There are {len(tokens)} tokens but {len(weights)} weights.")
    largest = max([1e-12, *weights])
    cells = []
    for token, weight in zip(tokens, weights, strict=True):
        shade = f"{COLOURS['attention']}{round(255 * _MAX_OPACITY * max(weight, 0) / largest):02x}"
        cells.append(
            f'<span style="display:inline-block;margin:1px;padding:2px 4px;border-radius:4px;'
            f'text-align:center;line-height:1.25;overflow-wrap:anywhere;background:{shade}">'
            f'{_text(token)}<span style="display:block;font-size:.7em">{weight:.2f}</span></span>'
        )
    title = f'<div style="font-size:.85em">{_text(caption)}</div>' if caption else ""
    return (
        '<div class="attnbook-heat-map tex2jax_ignore mathjax_ignore" style="margin:.5em 0">'
        f"{title}{' '.join(cells) or '(no tokens)'}</div>"
    )


def _text(text: str) -> str:
    # JupyterLab typesets maths in HTML outputs; a delimiter alone in an element matches nothing.
    return escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
