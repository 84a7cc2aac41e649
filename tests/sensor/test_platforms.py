"""What Windows and macOS do differently, imposed on the gate's process by a conftest."""

import sys

import pytest

from sensing import FULL, assert_fates_as_commented

SPAWN = {"pyproject.toml": '[tool.pytest-specgate]\nstart_method = "spawn"\n'}
ONE_WORKER = (*FULL, "--spec-workers=1")
KILN = {"kiln.py": "def heat(logs):\n    return logs * 90  # killed\n"}


def test_a_blocked_mutant_times_out_where_every_process_is_called_running(project):
    files = {
        "conftest.py": """
            import psutil
            psutil.Process.status = lambda self: psutil.STATUS_RUNNING
        """,
        "kiln.py": """
            def fire(lit):
                lit.set()  # timeout
        """,
        "test_kiln.py": """
            import threading, kiln

            def test_fire():
                lit = threading.Event()
                kiln.fire(lit)
                lit.wait()
        """,
    }
    assert_fates_as_commented(project, project.write(files).gate(*ONE_WORKER))


def test_read_only_files_are_no_obstacle_where_they_cannot_be_removed(project):
    files = {
        "conftest.py": """
            import os, stat

            def unlink(path, *, dir_fd=None, real=os.unlink):
                if not os.lstat(path, dir_fd=dir_fd).st_mode & stat.S_IWUSR:
                    raise PermissionError(13, "Access is denied")
                real(path, dir_fd=dir_fd)

            os.unlink = unlink
        """,
        "test_kiln.py": """
            import os, tempfile, kiln

            def test_heat():
                if "PYTEST_XDIST_WORKER" in os.environ:
                    folder = os.path.join(tempfile.gettempdir(), "sealed")
                    os.mkdir(folder)
                    os.close(os.open(os.path.join(folder, "pot"), os.O_CREAT, 0o444))
                assert kiln.heat(2) == 180
        """,
    }
    (project.write({**SPAWN, **KILN, **files}).root / "kiln.py").chmod(0o444)
    assert_fates_as_commented(project, project.gate(*ONE_WORKER))


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix sockets")
def test_a_long_temp_path_leaves_room_for_a_socket(project, tmp_path):
    test = """
        import os, socket, tempfile, kiln

        def test_heat():
            with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as flue:
                if "PYTEST_XDIST_WORKER" in os.environ:
                    flue.bind(os.path.join(folder, "flue"))
            assert kiln.heat(2) == 180
    """
    (temp := tmp_path / ("t" * 60)).mkdir()
    project.write({**KILN, "test_kiln.py": test})
    assert_fates_as_commented(project, project.gate(*ONE_WORKER, env={"TMPDIR": str(temp)}))
