import pytest

from tests.console.people import Person


@pytest.fixture
def owner(service, tenant):
    return Person.joined(service, tenant, "owner")
