"""`git apply` turns the clean file into exactly the mutated one."""

import subprocess

import pytest

from specgate_analyzers.core.settings import Settings
from specgate_analyzers.mutants.choice import full_mutants
from specgate_analyzers.mutants.patches import patch_for
from specgate_analyzers.python.sources import SourceTree

LONG = "a = 1\n" + "\n" * 9 + "b.go(\n  c,\n)\n" + "#\n" * 9 + "d = 2\n"
FILES = {
    "long.py": LONG.encode(),
    "crlf.py": LONG.replace("\n", "\r\n").encode(),
    "mixed.py": b"a = 1\r\nb = 2\rc = 3\n",
    "bom.py": "a = 1\nb = 'é'\n".encode("utf-8-sig"),
    "unended.py": b"a = 1\nb = 2",
    "form_feed.py": "a = 1\n\f\n# \x85 \u2028\nb = 2\n".encode(),
    "latin.py": ("# coding: latin-1\na = 'é'\n" + LONG).encode("latin-1"),
    "my größe/a b.py": b"\na = 1\n",
}


@pytest.mark.parametrize("name", FILES)
def test_git_applies_the_patch(tmp_path, name):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(FILES[name])
    tree = SourceTree(tmp_path)
    mutants = full_mutants(tree, name, Settings(operators="specgate"), None)
    assert mutants
    for mutant in mutants:
        path.write_bytes(FILES[name])
        patch = patch_for(tree, mutant).encode()
        apply = ["git", "-c", "core.autocrlf=false", "apply"]
        subprocess.run(apply, input=patch, cwd=tmp_path, check=True, capture_output=True)
        assert path.read_bytes() == mutant.apply(tree.text(name)).encode(tree.encoding(name))
