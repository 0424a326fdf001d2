"""qhealth as users install it, in an environment that borrows only the dependencies of this one."""

import subprocess
import sys
import sysconfig
import venv
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from support import warm_python
from support.stage_code import ROOT


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def wheel(folder):
    """Built from the source distribution, as a release is."""
    _run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of a repository that holds the working tree, with its uncommitted changes."""
    _run("git", "init", "--bare", folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", f"--git-dir={folder}", "-C", ROOT]
    _run(*git, "--work-tree=.", "add", "--all")
    _run(*git, "--work-tree=.", "commit", "--no-gpg-sign", "--no-verify", "--message=test")
    return f"git+{folder.as_uri()}"


def install(requirement, folder):
    """Returns the new environment's folder of programs."""
    venv.create(folder, symlinks=True)
    # A path in a .pth file is searched last, and its own .pth files, which lead to the checkout, are not read.
    next(folder.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--no-compile"]
    _run(folder / "bin/python", "-I", "-m", "pip", "install", "--ignore-installed", *offline, requirement)
    return folder / "bin"


@contextmanager
def warm_interpreter(python, environment):
    """Yield a program that stands in for `python` in `./stage`."""
    # A socket's path must be short, which TMPDIR need not be.
    with TemporaryDirectory(prefix="qhealth-warm-", dir="/tmp") as home:
        arguments = [warm_python.__file__, f"{home}/socket"]
        program = Path(home, "python")
        program.write_text('#!/bin/sh\nexec "{}" -I -S "{}" "{}" "$@"\n'.format(python, *arguments))
        program.chmod(0o755)
        with subprocess.Popen([python, "-I", *arguments], env=environment, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout.readline() == b"ready\n"
                yield program
            finally:
                server.kill()
