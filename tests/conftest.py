import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Every test runs in its own empty folder, and a fault in tpuplan shows its traceback."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TPUPLAN_DEBUG", "1")
