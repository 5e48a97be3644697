"""Print the lowest version of each dependency that pyproject.toml allows, as pip's pins."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in project["dependencies"]:
    print(re.sub(r">=([\d.]+).*", r"==\1", requirement))
