"""`preflight admin`: an operator's commands. They work beside a running server, and print JSON."""

import typer

from preflight.cli.admin import data, tenants, users

app = typer.Typer(help="Manage organizations, keys, users, credits and stored data.", no_args_is_help=True)
for command in (tenants.bootstrap, tenants.audit, data.migrate, data.backup, data.restore, data.rotate_secret_key):
    app.command()(command)
for group in (tenants.organizations, tenants.projects, tenants.keys, users.users, tenants.credits, data.signing_keys):
    app.add_typer(group)
