import pytest

from anechoic import registry as registry_module


@pytest.fixture
def fresh_registry(monkeypatch):
    """Make the next look-up load the plugins anew, and forget them after the test."""
    monkeypatch.setattr(registry_module, "_registry", None)
