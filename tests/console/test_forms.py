"""Every form as it is rendered, sent as a browser sends it."""

import lxml.html

from preflight.console.app import ROUTES
from tests.console.furnishing import SITE, furnish, pages_of
from tests.console.people import PASSWORD, text_of
from tests.harness.web import page

# These end what the others need, so they go last, in this order.
LAST = ("delete-source", "/delete", "/remove", "sign-out")


def typed_into(form, site, number):
    """What a person must enter. Nothing else is added to what the page holds."""
    answers = {
        "url": f"{site.url}/hook" if "webhooks" in form.action else site.url,
        "html": page(),
        "decision": "fix",
        "which": "all",
        "options": "fix_contrast",
        "email": f"person-{number}-{site.host[-5:]}@example.org",
        "rule_id": "pdf.language",
        "current_password": PASSWORD,
        "password": PASSWORD,
    }
    required = (each.name for each in form.xpath(".//*[@required]") if not (each.value or "").strip())
    required = ("decision", "which", "options") if "shown" in form.fields else required
    return {name: answers.get(name, f"Something {number}") for name in required}


def test_every_button_does_its_work(service, owner, tenant, web_server):
    site = web_server(dict(SITE))
    ids, others = furnish(service, tenant, site)
    disabled = tenant.create("/v1/webhook-endpoints", url=f"{site.url}/hook")
    tenant.send("DELETE", f"/v1/webhook-endpoints/{disabled['id']}")
    buttons = {}
    for name, path in pages_of(ids, others).items():
        shown = lxml.html.fromstring(owner.http.get(path).text, base_url=path.partition("?")[0])
        for button in shown.xpath("//form//button[not(@type='button')]"):
            form = next(button.iterancestors("form"))
            # A file, a code or a name must be given, a WordPress must answer, or the form is a stranger's.
            if not (
                form.get("data-items")
                or "confirmation" in form.fields
                or name in ("join_form", "connections", "second_factor")
                or form.method == "DIALOG"
            ):
                buttons.setdefault((form.action or path, button.text), button)

    def turn(action, label):
        ending = next((index for index, each in enumerate(LAST) if action.endswith(each)), -1)
        return (
            ending,
            action.endswith("/delete") and "/items/" in action,
            label.startswith("Start the fix"),
            label.startswith(("Turn off", "Revoke")),
        )

    pressed = set()
    for number, key in enumerate(sorted(buttons, key=lambda key: turn(*key))):
        form = next(buttons[key].iterancestors("form"))
        form.action = form.action or form.base_url
        if form.method == "POST":
            form.fields["csrf"] = owner.csrf()
        for name in {"seen_at", "was"} & set(form.fields):
            if name == "seen_at" or "settings" in form.action:
                form.inputs[name].drop_tree()
        answer = owner.submit(buttons[key], **typed_into(form, site, number))
        # Two pages offer to check one site, which takes one check at a time.
        assert answer.status_code == 200 or "is under way" in text_of(answer), (key, text_of(answer)[:300])
        pressed.add(key[1].strip())
        if key[1].startswith("Turn on"):
            assert "The webhook is on." in text_of(answer)
    assert {"Confirm", "Dismiss", "Turn on", "Save the webhook", "Remove them"} <= pressed
    assert len(pressed) > sum(route.method == "POST" for route in ROUTES.values()) * 3 // 4
