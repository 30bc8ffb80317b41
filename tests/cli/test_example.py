"""What `make run` opens on."""

import re

import httpx

from tests.console.people import PASSWORD, Person, text_of
from tests.harness.backends import wait_until
from tests.harness.processes import Deployment


def printed(server, pattern):
    wait_until(lambda: "API reference" in server.log.read_text(), 60, "the welcome")
    return (found := re.search(pattern, server.log.read_text())) and found[1]


def test_a_new_service_watches_a_copy_of_the_example_and_serves_it_again_after_a_restart(examples, tmp_path):
    with Deployment(tmp_path) as deployment:
        server = deployment.serve("--example", examples / "town")
        site, project_id = printed(server, r"Example site: +(\S+)"), printed(server, r"back=/console/projects/(\w+)")
        assert project_id != printed(server, r"Project: +(\w+)")
        owner = Person(server.url, token=printed(server, r"/join/([\w-]+)"), project_id=project_id)
        owner.send("join", {"name": "The clerk", "email": "clerk@example.org", "password": PASSWORD})
        wait_until(lambda: "6 documents have failures" in text_of(owner.open("overview")), 120, "the first run")
        server.terminate()
        server.wait()

        (tmp_path / "data/example/site/new.html").write_text("Published")
        server = deployment.serve("--no-worker", "--example", examples / "town")
        assert printed(server, r"Example site: +(\S+)") == site
        assert httpx.get(f"{site}new.html").text == "Published"


def test_a_service_that_has_data_gets_no_example(examples, tmp_path):
    with Deployment(tmp_path) as deployment:
        deployment.admin("migrate")
        server = deployment.serve("--no-worker", "--example", examples / "town")
        assert (printed(server, "(Example site)"), (tmp_path / "data/example").exists()) == (None, False)
