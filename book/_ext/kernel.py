"""Runs one notebook in a new kernel and an empty folder."""

import os
import re
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from .pages import BookError, code_cells

CELL_TIMEOUT_SECONDS = 900
ANSI_COLOUR = re.compile(r"\x1b\[[\d;]*m")

RAISE_WARNINGS = "__import__('warnings').simplefilter('error')"
PRINT_PEAK_BYTES = """
import builtins, sys, warnings
warnings.simplefilter("ignore")  # the kernel warns about its own shutdown
if sys.platform == "win32":
    import psutil
    builtins.print(psutil.Process().memory_info().peak_wset)
else:
    import resource
    unit = 1 if sys.platform == "darwin" else 1024
    builtins.print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)
"""


@dataclass
class Run:
    outputs: list[list[dict[str, Any]]]  # one list for each code cell
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.peak_bytes / 2**20:6.0f} MB"

    def stderr(self) -> str:
        outputs = [output for cell in self.outputs for output in cell]
        return "".join(
            output["text"] for output in outputs if output.get("name") == "stderr"
        )


class _OneInterpreter(KernelSpecManager):
    """Offers one Python as the kernel, whatever kernelspecs the user has installed."""

    python: str

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        launch = [self.python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        return KernelSpec(argv=launch, language="python")


def run_notebook(
    notebook: NotebookNode,
    *,
    python: str = sys.executable,
    variables: Mapping[str, str],
    strict: bool,
) -> Run:
    """Run the code cells, leaving `notebook` as it is.

    Args:
        variables: Environment variables to set for the kernel.
        strict: Whether a warning, or anything written to stderr, is a failure.
    """
    cells = [
        new_code_cell(cell.source, metadata=cell.metadata)
        for cell in code_cells(notebook)
    ]
    prologue = new_code_cell(RAISE_WARNINGS if strict else "")
    epilogue = new_code_cell(PRINT_PEAK_BYTES)
    specs = _OneInterpreter()
    specs.python = python
    manager = AsyncKernelManager(kernel_spec_manager=specs)
    client = NotebookClient(
        new_notebook(cells=[prologue, *cells, epilogue]),
        km=manager,
        timeout=CELL_TIMEOUT_SECONDS,
        store_widget_state=False,
    )

    start = time.perf_counter()
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary, "work")
        folder.mkdir()
        if os.name == "posix":
            # Unlike ports, socket files are private, and two kernels cannot race for one.
            manager.transport, manager.ip = "ipc", str(Path(temporary, "kernel"))
        # An empty IPYTHONDIR keeps the user's start-up files out of the book.
        environment = {**os.environ, "IPYTHONDIR": temporary, **variables}
        try:
            client.execute(cwd=str(folder), env=environment, cleanup_kc=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise BookError(ANSI_COLOUR.sub("", str(error))) from None
    seconds = time.perf_counter() - start

    run = Run(
        [cell.outputs for cell in cells], seconds, int(epilogue.outputs[-1].text)
    )
    if strict and run.stderr():
        raise BookError(f"The notebook wrote to stderr:\n{run.stderr()}")
    return run
