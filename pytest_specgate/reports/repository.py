"""Code hosts name files from the top of the repository, and our reports from the rootdir."""

from pathlib import Path


def path_in_repository(root: Path) -> str:
    """What goes before a path of ours: "services/api/", or nothing."""
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    return "".join(f"{part}/" for part in root.relative_to(top).parts)
