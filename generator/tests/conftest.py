import pytest
from hypothesis import HealthCheck, Phase, settings

from workspace import Workspace

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)
