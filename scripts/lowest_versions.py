"""Print the lowest version of each dependency that pyproject.toml allows, as pip's pins.

`make lowest` installs these versions, and runs some tests on them.
"""

import re
import tomllib
from pathlib import Path


def pin_to_lower_bound(requirement: str) -> str:
    """Turn a requirement such as "spacy>=3.8.3,<4" into "spacy==3.8.3"."""
    return re.sub(r">=([\d.]+).*", r"==\1", requirement)


def main() -> None:
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    for requirement in project["dependencies"]:
        print(pin_to_lower_bound(requirement))


if __name__ == "__main__":
    main()
