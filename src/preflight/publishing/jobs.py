"""The work that a publication sets off. Each job takes the publication's id."""

from preflight.platform.jobs import Job

PUBLISH = Job("publishing.publish", "documents")
UNDO = Job("publishing.undo", "documents")
# Also takes how often it has looked before.
LOOK = Job("publishing.look", "documents")
