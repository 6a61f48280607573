"""Run each chapter as Colab would: alone, from an empty folder, on Colab's library versions.

The set-up cell installs the working tree from a local git URL. It may add packages but change none.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .address import Address
from .editions import for_download
from .kernel import Run, run_notebook
from .pages import ROOT, BookError, code_cells, notebook_paths, read_notebook

REQUIREMENTS = Path(__file__).with_name("colab-requirements.txt")


def snapshot(root: Path, folder: Path) -> str:
    """Commit the working tree, less what git ignores, to a new repository. Returns its URL."""
    subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
    settings = ["user.name=snapshot", "user.email=", "commit.gpgsign=false"]
    git = ["git", f"--git-dir={folder}", f"--work-tree={root}"]
    git += [word for setting in settings for word in ("-c", setting)]
    subprocess.run([*git, "add", "--all"], cwd=root, check=True)
    subprocess.run(
        [*git, "commit", "--quiet", "--no-verify", "-m", "Snapshot"], check=True
    )
    return folder.as_uri()


def _pip(python: Path, *arguments: str | Path) -> str:
    # -I keeps the checkout, which is the current folder, off the path.
    command = [python, "-I", "-m", "pip", *arguments]
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def _installed(python: Path) -> dict[str, str]:
    packages = json.loads(_pip(python, "list", "--format=json"))
    return {package["name"]: package["version"] for package in packages}


def _prepare(environment: Path) -> Path:
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        base = shutil.which("python3.13") or sys.executable
        subprocess.run([base, "-m", "venv", environment], check=True)
    print(f"Installing Colab's libraries in {environment}", flush=True)
    _pip(python, "install", "--quiet", "--requirement", REQUIREMENTS)
    if "attnbook" in _installed(python):  # left by an interrupted check
        _pip(python, "uninstall", "--yes", "attnbook")
    subprocess.run([python, "--version"], check=True)
    return python


def _check(path: Path, python: Path, url: str) -> Run:
    notebook = for_download(path, Address(url), lambda page, anchor: anchor)
    before = _installed(python)
    try:
        run = run_notebook(
            notebook, python=str(python), variables={"PYTHONPATH": ""}, strict=False
        )
    finally:
        after = _installed(python)
        # The next chapter has to install the package for itself.
        if added := after.keys() - before.keys():
            _pip(python, "uninstall", "--yes", *added)
    if changed := [
        name for name, version in before.items() if after.get(name) != version
    ]:
        raise BookError(f"The set-up cell changed {', '.join(changed)}.")
    if "attnbook" not in added:
        raise BookError("The set-up cell did not install attnbook.")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m book._ext.colab_check", description=__doc__
    )
    parser.add_argument(
        "pages", nargs="*", help="run only these; the start of a name is enough"
    )
    parser.add_argument(
        "--environment",
        type=Path,
        default=ROOT / "_build" / "colab",
        help="the virtual environment to use or make (default: _build/colab)",
    )
    options = parser.parse_args()
    paths = [
        p for p in notebook_paths(ROOT, options.pages) if code_cells(read_notebook(p))
    ]
    python = _prepare(options.environment.absolute())

    failed = []
    with TemporaryDirectory() as temporary:
        url = snapshot(ROOT, Path(temporary))
        for path in paths:
            try:
                run = _check(path, python, url)
                print(f"  {path.name:<30}{run}\n{run.stderr()}".rstrip(), flush=True)
            except BookError as error:
                print(f"  {path.name:<30}FAILED\n{error}", flush=True)
                failed.append(path.name)
    if failed:
        raise BookError(f"Failed: {', '.join(failed)}")
    print(f"Finished {len(paths)} of {len(paths)}, and no installed package changed.")


if __name__ == "__main__":
    try:
        main()
    except BookError as error:
        sys.exit(str(error))
