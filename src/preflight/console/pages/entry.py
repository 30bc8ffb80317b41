"""Signing in and out, joining by a link, and the files that every page loads."""

from fastapi import Response
from sqlalchemy import select

from preflight.console.rendering import static_files
from preflight.console.routing import action, page
from preflight.console.visit import Visit
from preflight.platform.errors import not_found
from preflight.tenants.organizations import find_organization
from preflight.tenants.people import invitations, sessions
from preflight.tenants.people.credentials import MIN_PASSWORD, hash_password, new_token
from preflight.tenants.people.second_factor import finish_sign_in
from preflight.tenants.tables import Organization


@page("/", "anyone")
def sign_in_form(visit: Visit) -> Response:
    if visit.signed_in and not visit.problem:
        return visit.go(visit.back_or(visit.url("home")))
    with visit.runtime.read() as db:
        organizations = db.scalars(select(Organization.id).where(~Organization.deleting).limit(2)).all()
        takes_password = not all(sessions.forbids_passwords(db, each) for each in organizations or [""])
    return visit.show("sign_in.html", takes_password=takes_password)


@action("/console/sign-in", "anyone", sign_in_form)
def sign_in(visit: Visit) -> Response:
    email, password = visit.form.text("email"), visit.form.raw("password")
    visit.cookies.keep_token(sessions.sign_in(visit.runtime, email, password, visit.address))
    return _onward(visit)


def _onward(visit: Visit, message: str | None = None) -> Response:
    with visit.runtime.read() as db:
        if sessions.is_pending(db, visit.cookies.token):
            return visit.go(visit.url("code_form", back=visit.back_or("")))
    return visit.go(visit.back_or(visit.url("home")), message)


@page("/console/sign-in/code", "anyone")
def code_form(visit: Visit) -> Response:
    with visit.runtime.read() as db:
        if not sessions.is_pending(db, visit.cookies.token):
            return visit.go(
                visit.url("sign_in_form"), None if visit.signed_in else "That took too long. Sign in again."
            )
    return visit.show("code.html")


@action("/console/sign-in/code", "anyone", code_form)
def give_code(visit: Visit) -> Response:
    visit.cookies.keep_token(finish_sign_in(visit.runtime, visit.cookies.token, visit.form.text("code")))
    return _onward(visit)


@action("/console/sign-out", "member")
def sign_out(visit: Visit) -> Response:
    with visit.runtime.write() as db:
        sessions.sign_out(db, visit.member, visit.cookies.token)
    visit.cookies.keep_token(new_token())
    return visit.go(visit.url("sign_in_form"), "You are signed out.")


@page(invitations.LINK_PATH, "anyone")
def join_form(visit: Visit) -> Response:
    with visit.runtime.read() as db:
        link = invitations.find_link(db, visit.path["token"])
        organization = find_organization(db, link.organization_id)
        ways = {"takes_password": invitations.takes_password(db, link)}
        ways["has_provider"] = sessions.provider_organization(db) == link.organization_id
    return visit.show("join.html", link=link, organization=organization, shortest=MIN_PASSWORD, **ways)


@action(invitations.LINK_PATH, "anyone", join_form)
def join(visit: Visit) -> Response:
    form, token = visit.form, visit.path["token"]
    # A dead link is refused before it costs a hash.
    with visit.runtime.read() as db:
        is_reset = invitations.find_link(db, token).user_id is not None
    password_hash = hash_password(form.raw("password"))
    with visit.runtime.write() as db:
        session = invitations.use_link(db, token, password_hash, form.text("name"), form.text("email"))
    visit.cookies.keep_token(session)
    return _onward(visit, "Your password is changed." if is_reset else f"Welcome, {form.text('name')}.")


@page("/console/static/{name}", "anyone")
def static_file(visit: Visit) -> Response:
    if not (file := static_files().get(visit.path["name"])):
        raise not_found("file")
    caching = "public, max-age=31536000, immutable" if visit.query.get("v") == file.version else "no-cache"
    return Response(file.content, media_type=file.media_type, headers={"Cache-Control": caching})
