"""A member's own name and password."""

from fastapi import Response

from preflight.console.routing import action, page
from preflight.console.visit import Visit
from preflight.tenants.people import members, sessions
from preflight.tenants.people.credentials import MIN_PASSWORD


@page("/console/account", "member")
def account(visit: Visit) -> Response:
    return visit.show("account.html", shortest=MIN_PASSWORD)


@action("/console/account/name", "member", account)
def rename_self(visit: Visit) -> Response:
    with visit.runtime.write() as db:
        members.rename_self(db, visit.member, visit.form.text("name"))
    return visit.go(visit.url("account"), "Your name is saved.")


@action("/console/account/password", "member", account)
def change_password(visit: Visit) -> Response:
    current, new = visit.form.raw("current_password"), visit.form.raw("password")
    visit.cookies.keep_token(sessions.change_password(visit.runtime, visit.member, current, new, visit.address))
    return visit.go(visit.url("account"), "Your password is changed, and you are signed out everywhere else.")
