from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from preflight.platform.errors import SetupError
from preflight.platform.settings import Settings
from preflight.service.handlers import HANDLERS, run_job
from preflight.service.schema import FEATURES, all_tables, open_runtime
from tests.conftest import ROOT
from tests.harness.backends import wait_until
from tests.harness.tenant import ok


def test_the_migrations_give_the_tables_of_the_code(service):
    with service.runtime.read() as db:
        ours = {"include_name": lambda name, kind, _: kind != "table" or name in all_tables().tables}
        assert compare_metadata(MigrationContext.configure(db.connection(), opts=ours), all_tables()) == []


def test_a_database_of_a_newer_version_is_left_alone(tmp_path, new_backend):
    settings = Settings(data_dir=tmp_path, **new_backend())
    with closing(open_runtime(settings)) as runtime, runtime.write() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="newer Preflight"):
        open_runtime(settings)


def test_a_scan_that_has_cost_ten_workers_is_given_up(service, tenant, examples, held_engine):
    scan = tenant.start(tenant.asset_of(examples / "mended.docx"))
    wait_until(lambda: scan["id"] in service.bench.watched.values())
    run_job(service.bench, HANDLERS["scans.document"], (scan["id"],), deaths=10)
    scan = ok(tenant.get(scan["links"]["self"]))
    assert (scan["status"], scan["failure"]["code"], tenant.usage()["used"]) == (
        "engine_failed",
        "engine_unavailable",
        0,
    )


def test_the_schema_knows_every_feature_with_tables():
    """Rotating the secret key goes through these alone."""
    packages = {each.parent.name for each in (ROOT / "src/preflight").glob("*/tables.py")}
    assert packages - {"platform", "standards"} == set(FEATURES)
