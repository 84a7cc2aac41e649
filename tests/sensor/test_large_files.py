"""Large data files reach a worker's copy only when a test needs them."""

import sys

import pytest

from sensing import FULL, assert_fates_as_commented

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="counts a file's blocks")


def gate(project, check):
    test = f"""
        import os, subprocess, charts

        def test_scale():
            {check}
            assert charts.scale(2) == 8
    """
    code = "def scale(miles):\n    return miles * 4  # killed\n"
    project.write({"charts.py": code, "test_charts.py": test})
    for name in ("north.bin", "south.bin"):
        (project.root / name).write_bytes(b"sea " * 5_000_000)
    assert_fates_as_commented(project, project.gate(*FULL, "--spec-workers=1"))


def test_a_file_that_is_opened_is_whole_and_one_that_is_not_takes_no_space(project):
    unread = 'os.stat("south.bin")'
    gate(
        project,
        'assert open("north.bin", "rb").read() == b"sea " * 5_000_000; '
        f"assert {unread}.st_size == 20_000_000; "
        f'assert ({unread}.st_blocks == 0) == ("PYTEST_XDIST_WORKER" in os.environ)',
    )


def test_a_file_that_another_program_reads_unseen_is_copied_after_all(project):
    gate(project, 'assert subprocess.check_output("head -c3 north.bin", shell=True) == b"sea"')
