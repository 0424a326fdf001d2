"""Laying out a new DVC project from the files that the package carries."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from qhealth.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]


def create_project(folder: Path) -> bool:
    """Fill a new or empty folder, and make it a git repository. Returns whether git made the first commit."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder. Name a new one.")
    if not shutil.which("git"):
        raise InputError("DVC needs git, which is not on the PATH. Install it, and run this again.")

    existed = folder.exists()
    try:
        return _fill(folder)
    except BaseException:
        # Half a project would be refused by the rerun. The folder was empty, so all in it is ours.
        for path in list(folder.glob("*")) if existed else [folder]:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.exists():
                path.unlink()
        raise


def _fill(folder: Path) -> bool:
    # The stages depend on the code, so the project versions it, as a clone does.
    code = {f"src/qhealth/{part.name}": part for part in _PACKAGE.iterdir() if part.name not in ("project", "sql")}
    for name, source in (_wiring() | code).items():
        _copy(source, folder / name)
    (folder / "stage").chmod(0o755)
    (folder / ".python").write_text(f"{sys.executable}\n", encoding="utf-8")

    for command in (["init", "--initial-branch=main"], ["add", "--all"]):
        if (done := _git(folder, *command)).returncode:
            raise InputError(f"`git {command[0]}` failed in {folder}: {done.stderr.strip()}")
    return _git(folder, "commit", "--message=Start a qhealth project").returncode == 0


def _wiring() -> dict[str, Path]:
    """What pyproject.toml adds to the wheel, by its place in a project. An editable install has the originals."""
    if (_PACKAGE / "project").is_dir():
        return {".": _PACKAGE / "project", "sql": _PACKAGE / "sql"}
    checkout = _PACKAGE.parents[1]
    build = tomllib.loads((checkout / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["hatch"]["build"]
    return {name: checkout / name for name in build["targets"]["wheel"]["force-include"]}


def _copy(source: Path, target: Path) -> None:
    """Contents alone, since an installation's files and folders may be read-only."""
    for file in source.rglob("*") if source.is_dir() else [source]:
        if not file.is_dir() and file.parent.name != "__pycache__":
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, check=False)
