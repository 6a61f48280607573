"""Two editions of a committed notebook: one that the site shows, one that readers take away."""

import re
from collections.abc import Callable
from pathlib import Path

from nbformat import NotebookNode, from_dict

from .address import Address
from .outputs import with_outputs
from .pages import code_cells, read_notebook
from .setup_cell import setup_cells, write_setup

METADATA = {
    "kernelspec": {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    },
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
WIDGET = "application/vnd.jupyter.widget-view+json"
NEEDS_KERNEL = (
    '<p class="needs-kernel">This control appears when you run the notebook.</p>'
)
SETUP_PROMPT = "Set-up, for Colab and downloaded notebooks"
# Code is matched only to be passed over: `x[0](api.md)` is no link.
CODE_OR_PAGE_LINK = re.compile(
    r"(`+)[\s\S]+?\1"
    r"|\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"\((?:\./)?(?P<page>[\w-]+)\.(?P<suffix>ipynb|md)(?:#(?P<anchor>[^)\s]+))?\)"
)


def for_site(root: Path, path: Path, address: Address | None) -> NotebookNode:
    """The notebook with its outputs, none of which needs a kernel, and its set-up folded."""
    notebook = with_outputs(root, path)
    notebook.metadata = from_dict(METADATA)
    write_setup(notebook, address.url if address else "")
    for cell in setup_cells(notebook):
        cell.metadata.tags.append("hide-cell")
        cell.metadata.mystnb = {
            "code_prompt_show": SETUP_PROMPT,
            "code_prompt_hide": SETUP_PROMPT,
        }
    for cell in code_cells(notebook):
        rich = [output for output in cell.outputs if "data" in output]
        for output in rich:
            if output.data.pop(WIDGET, None):
                output.data.setdefault("text/html", NEEDS_KERNEL)
        # MyST-NB drops an output's alt text but keeps the cell's metadata for `sphinx_glue`.
        cell.metadata.alt_texts = [
            output.metadata.get(kind, {}).get("alt", "")
            for output in rich
            for kind in output.data
            if kind.startswith("image/")
        ]
    return notebook


def for_download(
    path: Path, address: Address | None, section_id: Callable[[str, str], str]
) -> NotebookNode:
    """The notebook as it should be far from its neighbours: it knows where the book lives.

    Args:
        section_id: Gives the site's id for a page's name and one of its heading anchors.
    """
    notebook = read_notebook(path)
    notebook.metadata = from_dict(METADATA)
    write_setup(notebook, address.url if address else "")
    site = address.site() if address else None

    def relink(link: re.Match[str]) -> str:
        if link["page"] is None:
            return link[0]
        if site is None:
            # Links between chapters still work among notebooks saved in one folder.
            return link[0] if link["suffix"] == "ipynb" else link["text"]
        fragment = (
            f"#{section_id(link['page'], link['anchor'])}" if link["anchor"] else ""
        )
        return f"[{link['text']}]({site}book/{link['page']}.html{fragment})"

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = CODE_OR_PAGE_LINK.sub(relink, cell.source)
    return notebook
