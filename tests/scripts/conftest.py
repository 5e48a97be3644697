import importlib
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from weasel.cli import run as weasel_run

from spacy_discodep.corpus import write_trees


@pytest.fixture
def script(root, monkeypatch):
    """Imports a script by its path, such as "scripts/papers/run", as Python would run it."""

    def import_script(path):
        monkeypatch.syspath_prepend((root / path).parent)
        return importlib.import_module(Path(path).name)

    return import_script


@pytest.fixture
def python(monkeypatch):
    """Runs `python ARGUMENTS` in this process, which saves importing torch each time."""

    def python(*arguments):
        arguments = list(map(str, arguments))
        try:
            if arguments[0] == "-m":
                monkeypatch.setattr("sys.argv", arguments[1:])
                runpy.run_module(arguments[1], run_name="__main__")
            else:
                monkeypatch.setattr("sys.argv", arguments)
                monkeypatch.syspath_prepend(Path(arguments[0]).resolve().parent)
                runpy.run_path(arguments[0], run_name="__main__")
        except SystemExit as stop:
            if stop.code:
                raise

    return python


@pytest.fixture
def project(root, tmp_path, monkeypatch):
    """A folder that is laid out like a checkout, and is the working directory."""
    folder = tmp_path / "project"
    for name in ("assets", "configs"):
        shutil.copytree(root / name, folder / name)
    for name in ("benchmarks", "project.yml", "scripts", "spacy_discodep"):
        (folder / name).symlink_to(root / name)
    # A test may ship a teacher, which must not replace the real one.
    shutil.copytree(root / "teachers", folder / "teachers")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def run_workflow(project, python, monkeypatch):
    """Runs a workflow or step of project.yml, and gives the commands that were run."""

    def run_workflow(name, **variables):
        commands = []

        def run_command(command, capture):
            assert command[0] == sys.executable
            commands.append(command[1:])
            python(*command[1:])

        monkeypatch.setattr(weasel_run, "run_command", run_command)
        # No test may write into the package.
        variables["weights"] = project / "weights"
        overrides = {
            f"vars.{key}": str(value) if isinstance(value, Path) else value
            for key, value in variables.items()
        }
        weasel_run.project_run(project, name, overrides=overrides)
        return commands

    return run_workflow


@pytest.fixture
def repository(tmp_path, trees, monkeypatch):
    """The URL and first commit of a git repository that is laid out like SciDTB's."""
    monkeypatch.delenv("DISCODEP_TREEBANKS", raising=False)
    folder = tmp_path / "repository"
    for split in ("train", "dev/gold", "test/gold"):
        write_trees(trees, folder / "dataset" / split, format="scidtb")

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(
            ["git", *identity, *arguments], cwd=folder, text=True
        )

    git("init")
    git("add", ".")
    git("commit", "-m", "Pinned")
    commit = git("rev-parse", "HEAD").strip()
    git("rm", "-r", "dataset/train")
    git("commit", "-m", "Later")
    return folder.as_uri(), commit
