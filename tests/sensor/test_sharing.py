"""Suites that use a port, a server or a file outside the project, with several workers."""

import os
import re
import socket
import sqlite3
import threading

import pytest

from harness import REPOSITORY
from sensing import FULL, assert_fates_as_commented

SLUICE = """
    def flow(gates):
        return gates * 5  # killed

    def level(rain):
        return rain + 2  # survived
"""
TEST = """
    import os, socket, sqlite3, time, sluice

    def test_flow():
        {use}
        time.sleep(0.1)
        sluice.level(1)
        assert sluice.flow(2) == 10
"""
NAME = 'os.environ.get("PYTEST_" "XDIST_WORKER", "")'  # in two parts, it tells no workers apart


@pytest.fixture
def server():
    """Gives its port, and the names of the workers that call, in order."""
    callers = []

    def serve():
        while name := (connection := listener.accept()[0]).recv(20).decode():
            callers.append(name.strip())
            connection.close()
        connection.close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield listener.getsockname()[1], callers
        socket.create_connection(listener.getsockname()).close()
        thread.join()


def call(port, name):
    return f'socket.create_connection(("127.0.0.1", {port})).sendall(({name} + " ").encode())'


def gate(project, use):
    project.write({"sluice.py": SLUICE, "test_sluice.py": TEST.format(use=use)})
    run = project.gate(*FULL)
    assert_fates_as_commented(project, run)


def test_only_one_worker_ever_reaches_a_shared_server(project, server):
    port, callers = server
    gate(project, call(port, NAME))
    assert len(set(callers) - {""}) == 1


def test_workers_that_the_suite_tells_apart_all_reach_the_server(project, server):
    port, callers = server
    gate(project, call(port, 'os.environ.get("PYTEST_XDIST_WORKER", "")'))
    assert set(callers) - {""} == {"gw0", "gw1"}


def test_only_one_worker_ever_writes_to_a_database_outside_the_project(project, tmp_path):
    path = tmp_path / "gauge.db"
    insert = f'db.execute("insert into visits values (?)", [{NAME}])'
    database = sqlite3.connect(path, isolation_level=None)
    database.execute("create table visits (worker)")
    gate(project, f"db = sqlite3.connect({str(path)!r}); {insert}; db.commit()")
    assert database.execute("select count(distinct nullif(worker, '')) from visits").fetchone() == (
        1,
    )
    database.close()


@pytest.mark.skipif("TEST_SERVER_URL" not in os.environ, reason="needs a PostgreSQL server")
def test_the_manuals_fixture_gives_each_worker_a_database(project, tmp_path):
    pytest.importorskip("psycopg")
    manual = (REPOSITORY / "docs" / "workers.md").read_text("utf-8")
    test = """
        import os, time, psycopg, sluice

        def test_flow(database_url):
            with psycopg.connect(database_url, autocommit=True) as db:
                db.execute("create table gates (open int)")
                time.sleep(0.1)
                open(os.path.join(os.environ["VISITS"], db.info.dbname), "w").close()
            sluice.level(1)
            assert sluice.flow(2) == 10
    """
    conftest = re.search(r"(?s)```python\n(.*?)```", manual)[1]
    project.write({"sluice.py": SLUICE, "conftest.py": conftest, "test_sluice.py": test})
    (visits := tmp_path / "visits").mkdir()
    assert_fates_as_commented(project, project.gate(*FULL, env={"VISITS": str(visits)}))
    assert {path.name for path in visits.iterdir()} == {"test_main", "test_gw0", "test_gw1"}
