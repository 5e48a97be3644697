"""The package as it is installed, outside the checkout."""

import os
import re
import subprocess
import sys
from importlib.metadata import distribution

import pytest
import spacy


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_first_example_runs_from(source, root, tmp_path):
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "-o", tmp_path, root], check=True
        )
        [package] = tmp_path.glob("*.whl")
    elif (root / ".git").exists():
        package = f"git+{root.as_uri()}"
    else:
        pytest.skip("needs a git checkout")
    site = tmp_path / "site"
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--target",
        site,
        package,
    ]
    subprocess.run(pip, check=True)
    example = re.search(
        r"```python\n(.*?)```", (root / "README.md").read_text("utf-8"), re.S
    )
    code = example[1] + "import spacy_discodep; print(spacy_discodep.__file__)"
    environment = {**os.environ, "PYTHONPATH": str(site)}
    output = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True
    )
    assert "ROOT" in output
    assert str(site) in output


def test_every_registered_name_resolves_and_is_documented(root):
    manual = "".join(page.read_text("utf-8") for page in root.glob("docs/*.md"))
    for point in distribution("spacy-discodep").entry_points:
        assert point.name in manual
        assert callable(point.load())
        if point.group not in ("console_scripts", "spacy_factories"):
            assert spacy.registry.get(point.group.removeprefix("spacy_"), point.name)
