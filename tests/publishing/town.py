"""A tenant with a connected folder."""

from preflight.client import Client
from preflight.connections.locations import add_location
from preflight.tenants.access import operator
from tests.conftest import ROOT

FAULTY = (ROOT / "examples/faulty.pdf").read_bytes()
NEVER = "0 0 29 2 *"


def give_location(service, tenant, target, name="files"):
    with service.runtime.write() as db:
        add_location(db, operator(tenant.organization_id), name, str(target))


class Town:
    def __init__(self, service, tenant):
        self.service, self.tenant = service, tenant
        self.client = Client(service.url, tenant.http.headers["Authorization"].split()[1])
        self.publications = self.client.publications

    def connect(self, target, asset=None, **settings):
        give_location(self.service, self.tenant, target)
        return self.watch(self.client.connections.create("Files", "folder", location="files", **settings), asset)

    def watch(self, connection, asset=None):
        self.connection, self.monitor = (
            connection,
            self.client.connections.watch(connection, "Town", NEVER, asset=asset),
        )
        return self.run()

    def run(self):
        scan = self.client.wait(self.client.monitors.run(self.monitor), timeout=120)
        self.client.monitors.get(self.monitor)
        return scan

    def item(self, name):
        [item] = [each for each in self.client.items.all() if each.name.endswith(name)]
        return item

    def fix(self, name):
        """With its questions left open."""
        fix = self.client.fixes.wait(self.client.items.fix(self.item(name)), timeout=120)
        assert fix.status == "fixed", fix.failure
        return fix

    def answer(self, fix):
        answers = {"title": "Seed guide", "language": "en", "confirm": "yes", "check": "yes"}
        while questions := list(self.client.fixes.questions(fix)):
            given = [{"id": each.id, "answer": answers.get(each.kind, "A tray of seedlings")} for each in questions]
            self.client.request("POST", fix.links["answers"], {"answers": given})
            self.client.fixes.wait(fix, timeout=120)
        return self.copy_of(fix)

    def copy_of(self, fix):
        return self.tenant.get(fix.links["file"]).content

    def publish(self, name, **options):
        return self.publications.wait(self.publications.publish(self.item(name), **options), timeout=120)

    def undo(self, publication):
        return self.publications.wait(self.publications.undo(publication), timeout=120)

    def failures(self, name):
        return self.item(name).summary.failures


def published_in(service, tenant):
    """Gives the ids of a connection, of its item, and of that item's publication."""
    (folder := service.runtime.settings.data_dir.parent / f"files-{tenant.project_id}").mkdir()
    (folder / "Seed list.pdf").write_bytes(FAULTY + b"\n")
    town = Town(service, tenant)
    town.connect(folder)
    town.fix("list.pdf")
    publication = town.publish("list.pdf", even_if_open=True)
    return {"connection_id": town.connection.id, "publication_id": publication.id, "published_id": publication.item_id}
