"""Members who use the console without script."""

import re
import uuid
from functools import cache
from urllib.parse import urlencode

import httpx
import lxml.html

from preflight.console.app import ROUTES
from preflight.tenants.people import invitations, sessions
from preflight.tenants.people.credentials import hash_password
from preflight.tenants.people.roles import Grant, Member

PASSWORD = "seeds grow in spring"
COOKIE = "preflight_session"
hashed = cache(hash_password)


def text_of(response):
    return " ".join(lxml.html.fromstring(response.text).find(".//main").text_content().split())


def secret_in(response):
    return lxml.html.fromstring(response.text).get_element_by_id("secret").text


class Person:
    def __init__(self, url, **ids):
        self.url, self.ids, self.pinned = url, ids, {}
        self.http = httpx.Client(base_url=url, timeout=60, verify=False, follow_redirects=True)

    @classmethod
    def joined(cls, service, tenant, role, email=None, **grant):
        email = email or f"{role}-{uuid.uuid4().hex[:6]}@example.org"
        with service.runtime.write() as db:
            link = invitations.invite(db, Member.operator(tenant.organization_id), email, Grant(role, **grant))
            token = invitations.use_link(db, link.rpartition("/")[2], hashed(PASSWORD), f"The {role}", email)
            member = sessions.presence_of(db, token).member
        person = cls(service.url, project_id=tenant.project_id)
        person.id, person.email = member.id, email
        person.http.cookies.set(COOKIE, token, "127.0.0.1")
        return person

    def path(self, route, **ids):
        return ROUTES[route].path.format(**self.ids | ids | self.pinned)

    def open(self, route, query=None, **ids):
        return self.http.get(self.path(route, **ids), params=query)

    def csrf(self):
        return re.search('name="csrf" value="(\\w+)"', self.open("account").text)[1]

    def send(self, route, form=None, files=None, **ids):
        return self.http.post(self.path(route, **ids), data={"csrf": self.csrf()} | (form or {}), files=files)

    def sign_in(self, email, password=PASSWORD, **form):
        return self.send("sign_in", {"email": email, "password": password} | form)

    def follow(self, response, label):
        [link, *_] = lxml.html.fromstring(response.text).xpath("//main//a[starts-with(., $label)]/@href", label=label)
        return self.http.get(link)

    def press(self, response, label, **typed):
        """Sends the form of the button with this label, as a browser does."""
        [button, *_] = lxml.html.fromstring(response.text).xpath("//button[starts-with(., $label)]", label=label)
        return self.submit(button, **typed)

    def submit(self, button, **typed):
        form = next(button.iterancestors("form"))
        own = [(button.get("name"), button.get("value"))] * bool(button.get("name"))
        pairs = [pair for pair in form.form_values() if pair[0] not in typed] + own + list(typed.items())
        if form.method == "GET":
            return self.http.get(form.action, params=pairs)
        encoded = {"Content-Type": "application/x-www-form-urlencoded", "Sec-Fetch-Site": "same-origin"}
        return self.http.post(form.action, content=urlencode(pairs, doseq=True), headers=encoded)
