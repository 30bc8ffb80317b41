import pytest

from tests.publishing.town import Town
from tests.publishing.wordpress import wordpress_in


@pytest.fixture
def town(service, tenant):
    return Town(service, tenant)


@pytest.fixture(scope="session")
def _wordpress(tmp_path_factory):
    with wordpress_in(tmp_path_factory.mktemp("wp")) as site:
        yield site


@pytest.fixture
def wordpress(_wordpress):
    _wordpress.empty()
    return _wordpress
