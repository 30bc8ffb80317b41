"""`preflight admin`: an operator's commands. They work beside a running server, and print JSON."""

import click

from preflight.cli.admin import data, locations, tenants, users

admin = click.Group(
    "admin",
    [
        *(tenants.bootstrap, tenants.audit, data.migrate, data.backup, data.restore, data.rotate_secret_key),
        *(tenants.organizations, tenants.projects, tenants.keys, users.users, tenants.credits, data.signing_keys),
        locations.locations,
    ],
    help="Manage organizations, keys, users, credits and stored data.",
)
