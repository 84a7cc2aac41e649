import pytest
from library import FILES


@pytest.fixture
def library(project):
    return project.write(FILES)
