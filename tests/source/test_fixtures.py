"""A test's record holds the fixtures that pytest resolved for it."""

FILES = {
    "conftest.py": """
        import pytest

        @pytest.fixture(scope="session")
        def boat(): ...

        @pytest.fixture
        def quay(): ...

        @pytest.fixture(autouse=True)
        def tide(): ...

        def pytest_specgate_result(result):
            print(*(tuple(each) for each in result.measured.tests[0].fixtures))
    """,
    "test_boats.py": """
        import pytest

        @pytest.fixture(name="boat")
        def painted_boat(boat): ...

        @pytest.fixture
        def quay(): ...

        def test_moors(boat, quay, tmp_path): ...
    """,
}


def test_overridden_renamed_and_automatic_fixtures_come_back_from_a_worker(project):
    output = project.write(FILES).pytest("--spec-lint", "-n1", plugins=["xdist.plugin"]).output
    assert (
        "('boat', 'test_boats.py', 3, 'function') ('boat', 'conftest.py', 3, 'session')" in output
    )
    assert "('tide', 'conftest.py', 9, 'function')" in output
    assert "('quay', 'test_boats.py', 6, 'function')" in output
    assert output.count("'quay'") == 1
    assert "'tmp_path'" not in output
