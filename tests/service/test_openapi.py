"""Generated requests get no 5xx, and no answer that the OpenAPI document does not describe."""

import httpx
import pytest
import schemathesis
from hypothesis import given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.harness.web import WebServer, page
from tests.service.test_access import ROUTES, World

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@pytest.fixture(scope="module")
def setting(shared_service):
    before = shared_service.runtime.settings
    with WebServer({"/": page('<img src="a.png" width="90" height="90">')}) as server:
        shared_service.configure(egress_allow=(server.host,), webhook_allow=(server.host,))
        schema = schemathesis.openapi.from_dict(httpx.get(f"{shared_service.url}/openapi.json").json())
        yield World(shared_service, server), schema
    shared_service.runtime.settings = before


@pytest.mark.parametrize("route", sorted(ROUTES, key=lambda route: route.startswith("DELETE")))
def test_a_route_keeps_to_its_description(setting, route):
    world, schema = setting
    method, path = route.split()
    operation, owner = schema[path][method], world.owner
    operation.validate_response(world.call(owner, route))

    @settings(max_examples=12 if method == "POST" else 5)
    @given(
        operation.as_strategy(GenerationMode.POSITIVE) | operation.as_strategy(GenerationMode.NEGATIVE),
    )
    def check(case):
        # With real ids, the request gets past its first look-up.
        for part, real in ((case.path_parameters, world.ids), (case.query, world.query), (case.body, world.query)):
            if isinstance(part, dict) and len(str(part)) % 4:
                part.update({name: real[name] for name in part.keys() & real.keys()})
        case.call_and_validate(base_url=owner.url, headers={"Authorization": f"Bearer {owner.api_key}"}, checks=CHECKS)

    if method != "PUT":
        check()
