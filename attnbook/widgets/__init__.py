"""Live figures. They work in a notebook, linked to Python, and in a web page with no kernel."""

from ._dropout_lab import DropoutLab
from ._microscope import EpsilonMicroscope
from ._playground import Playground
from ._shape_explorer import ShapeExplorer
from ._workbench import TCoLWorkbench

__all__ = ["DropoutLab", "EpsilonMicroscope", "Playground", "ShapeExplorer", "TCoLWorkbench"]
