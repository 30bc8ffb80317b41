"""A member's own second factor."""

import segno
from fastapi import Response

from preflight.console.routing import action, page
from preflight.console.visit import Visit
from preflight.platform.errors import invalid
from preflight.tenants.people import second_factor as factor

PATH = "/console/account/second-factor"


def _offered_key(visit: Visit) -> str | None:
    return visit.cookies.unsealed(visit.form.text("key"), str)


@page(PATH, "member")
def second_factor(visit: Visit) -> Response:
    """After a wrong code it shows the same key, which the app has by then."""
    key = _offered_key(visit) or factor.new_key()
    picture = segno.make(factor.address_of(key, visit.member)).svg_data_uri(scale=4, light="#fff")
    return visit.show("second_factor.html", key=key, sealed=visit.cookies.sealed(key), picture=picture)


@action(PATH, "member", second_factor)
def turn_on_second_factor(visit: Visit) -> Response:
    if (key := _offered_key(visit)) is None:
        raise invalid("This page was out of date. Scan the new QR code, and try again.")
    given = key, visit.form.text("code"), visit.form.raw("current_password")
    codes = factor.turn_on(visit.runtime, visit.member, visit.cookies.token, *given, visit.address)
    return visit.show("recovery_codes.html", codes=codes)


@action(PATH + "/change", "member", second_factor)
def change_second_factor(visit: Visit) -> Response:
    code = visit.form.text("code")
    if visit.form.choice("do", ("renew", "turn_off")) == "renew":
        return visit.show("recovery_codes.html", codes=factor.renew_recovery_codes(visit.runtime, visit.member, code))
    factor.turn_off(visit.runtime, visit.member, code)
    return visit.go(visit.url("second_factor"), "Your second factor is turned off.")
