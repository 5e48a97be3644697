"""Getting a git repository at one commit, or using a copy of it."""

import os
import subprocess
from pathlib import Path


def find_copy(name: str) -> Path | None:
    """Give the folder of that name in DISCODEP_TREEBANKS, if that variable is set."""
    copies = os.environ.get("DISCODEP_TREEBANKS")
    return Path(copies, name) if copies else None


def check_out(name: str, url: str, commit: str, folder: str) -> Path:
    """Check out one commit into treebanks/NAME, and give that path.

    Git verifies each file against the commit's hash, and a changed checkout is refused.

    folder: the only folder of the repository to download, or "." for all of it.
    """
    checkout = Path("treebanks", name)

    def git(*arguments: str, check: bool = True) -> str:
        command = ["git", "-C", str(checkout), *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        if check and done.returncode:
            raise ValueError(
                f"Can't get the commit {commit} of {url}: {done.stderr.strip()}\n"
                "To use a copy of the treebank instead, set DISCODEP_TREEBANKS."
            )
        return done.stdout.strip()

    checkout.mkdir(parents=True, exist_ok=True)
    git("init")
    if git("rev-parse", "HEAD", check=False) != commit:
        git("config", "remote.origin.url", url)
        if folder != ".":
            git("sparse-checkout", "set", "--cone", folder)
        git("fetch", "--depth=1", "--filter=blob:none", "origin", commit)
        git("checkout", "--detach", "FETCH_HEAD")
    if git("rev-parse", "HEAD") != commit or git("status", "--porcelain"):
        raise ValueError(
            f"{checkout} is not the commit {commit}, unchanged. Delete it, and run again."
        )
    return checkout


def get_github_folder(name: str, repository: str, commit: str, folder: str) -> Path:
    """Give one folder of a repository on GitHub, from a copy or else from a checkout."""
    url = f"https://github.com/{repository}"
    return (find_copy(name) or check_out(name, url, commit, folder)) / folder
