import pytest
from hypothesis import settings

from harness import Project
from kiosk import FILES as KIOSK

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def kiosk(project):
    return project.write(KIOSK)
