import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.internal.conjecture import providers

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
# Hypothesis also draws constants from the modules loaded so far, so cases would follow test order.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)
