"""The work that a fix sets off. Each job takes the fix's id."""

from preflight.fixes.standing import publish_standing
from preflight.fixes.tables import Fix
from preflight.platform.jobs import Job
from preflight.platform.runtime import Db

RUN_FIX = Job("fixes.run", "documents")
# It needs a browser.
RUN_PAGE_FIX = Job("fixes.run-page", "web")
# Only release 1.1.0b1 queued this.
FINISH_FIX = Job("fixes.finish", "chores")
# It waits on another server, as deliveries do.
DRAFT = Job("fixes.draft", "webhooks")


def start_round(db: Db, fix: Fix, delay: float = 0) -> None:
    """An organization's fixes take turns with its scans. With a delay, quick changes share one run."""
    fix.round, fix.status, fix.failure = fix.round + 1, "queued", None
    # A person is waiting for a later round, so it does not stand behind a whole site.
    turn = f"{fix.organization_id}/{'fixes' if fix.round == 1 else 'answers'}"
    db.enqueue(RUN_PAGE_FIX if fix.is_of_page else RUN_FIX, fix.id, fix.round, turn=turn, delay=delay)
    publish_standing(db, fix.version_id)
