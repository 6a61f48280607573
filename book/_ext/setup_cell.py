"""The first code cell of every notebook. Run as a module, this writes it into all of them."""

import nbformat
from nbformat import NotebookNode

from .pages import ROOT, code_cells, read_notebook

TAG = "setup"
TEMPLATE = """\
# Installs attnbook where it is missing, as on Colab.
from importlib.util import find_spec

REPOSITORY = "<url>"  # the book's git address
if find_spec("attnbook") is None:
    assert REPOSITORY, "First run `pip install .` in a copy of the book's repository."
    %pip install --quiet "git+{REPOSITORY}\""""


def setup_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [
        cell for cell in code_cells(notebook) if TAG in cell.metadata.get("tags", [])
    ]


def write_setup(notebook: NotebookNode, url: str = "") -> None:
    """Fill in the cell tagged `setup`. Committed notebooks have no URL, so that forks work too."""
    for cell in setup_cells(notebook):
        cell.source = TEMPLATE.replace("<url>", url)


def main() -> None:
    for path in sorted((ROOT / "book").glob("*.ipynb")):
        notebook = read_notebook(path)
        write_setup(notebook)
        if notebook != read_notebook(path):
            nbformat.write(notebook, path)
            print(f"Wrote the set-up cell of {path.name}")


if __name__ == "__main__":
    main()
