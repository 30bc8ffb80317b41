"""Runs, outages, renames, answers, undo, pruning, expiry and two people, in any order, against a plain model."""

import io
import zipfile
from random import Random

import pytest

from tests.harness.tenant import ok
from tests.harness.web import Answer, page
from tests.inventory.clerk import adds_up, days_pass, fix_of, letter, moment, patch, question, say, served, settled
from tests.monitors.estate import run, watch

WORDS = ["Beans", "Peas", "Leeks"]
OUTAGES = [Answer(status=403), "<title>Maintenance</title><h1>Down for maintenance</h1>"]


class Town:
    def __init__(self, service, web_server, monkeypatch):
        self.service, self.monkeypatch, self.tenant = service, monkeypatch, service.tenant()
        self.people, self.site = [self.tenant, service.other_key(self.tenant)], web_server()
        self.monitor = watch(self.tenant, self.site)
        # Document n has n + 1 failures.
        self.paths, self.states, self.renames = [f"/{n}.docx" for n in range(3)], ["linked"] * 3, 0
        self.is_present, self.standing = [True] * 3, {"open_failures": 0}
        self.notes, self.changes, self.alt_text, self.fixed = [None] * 3, [[], []], None, set()
        self.looked, self.touched = [moment()] * 2, [set(), set()]
        self.ids, self.counted = None, [False] * 3
        self.run()

    def item(self, n):
        return ok(self.tenant.get(f"/v1/items/{self.ids[n]}"))

    def serve(self):
        answers = {"down": Answer(status=403), "gone": Answer(status=404)}
        self.site.routes.clear()
        for n, (path, state) in enumerate(zip(self.paths, self.states, strict=True)):
            self.site.routes[path] = answers.get(state) or served(letter(f"Letter {n}", n + 1))
        self.site.routes["/"] = page(links=[path for n, path in enumerate(self.paths) if self.states[n] != "unlinked"])

    def run(self, outage=None):
        self.serve()
        self.site.routes |= outage or {}
        run(self.tenant, self.monitor)
        point = ok(self.tenant.get(self.monitor["links"]["self"]))["last_run"]
        assert adds_up(self.standing, point["standing"])
        self.standing = point["standing"]
        urls = {each["url"]: each["id"] for each in self.tenant.all("/v1/items", kind="documents")}
        self.ids = self.ids or [urls[self.site.url + each] for each in self.paths]
        assert set(urls.values()) == set(self.ids)
        for n, state in enumerate(() if outage else self.states):
            self.is_present[n] = state == "linked" or (state != "gone" and self.is_present[n])
        if point["status"] == "completed":
            assert self.standing["open_failures"] == sum(n + 1 for n in range(3) if self.is_present[n])
            came, went = (
                [n + 1 for n in range(3) if self.is_present[n] == it != self.counted[n]] for it in (True, False)
            )
            assert (self.standing["new"] + self.standing["returned"], self.standing["removed"]) == (
                sum(came),
                sum(went),
            )
            self.counted = list(self.is_present)
        assert (self.standing["fixed"], self.standing["set_aside"]) == (0, 0)
        self.serve()

    def the_site_changes(self, n, state):
        self.states[n] = state
        self.run()

    def a_document_is_renamed(self, n):
        self.renames += 1
        self.paths[n], self.states[n] = f"/{n}-{self.renames}.docx", "linked"
        self.run()
        assert self.item(n)["url"] == self.site.url + self.paths[n]

    def the_site_is_down(self, answer):
        self.run(dict.fromkeys(["/", *self.paths], answer))

    def time_passes(self, days):
        days_pass(self.service, self.monkeypatch, days)

    def someone_looks_again(self, who):
        self.looked[who], self.touched[who] = moment(), set()

    def someone_plans(self, who, some, note):
        change = {"note": note, "seen_at": self.looked[who]}
        response = patch(self.people[who], "/v1/items", ids=[self.ids[n] for n in some], change=change)
        other = {n: self.notes[n] for n in some if self.notes[n] != note}
        assert response.status_code == (409 if self.touched[who] & set(other) else 200)
        if response.is_success and other:
            self.changes[who].append((response.json()["change_id"], other, note))
            self.write(dict.fromkeys(other, note))

    def someone_undoes(self, who):
        if not any(self.changes):
            return
        who = who if self.changes[who] else 1 - who
        change_id, before, note = self.changes[who].pop()
        assert self.people[1 - who].post(f"/v1/changes/{change_id}/undo").status_code == 409
        ok(self.people[who].post(f"/v1/changes/{change_id}/undo"))
        self.write({n: was for n, was in before.items() if self.notes[n] == note})

    def write(self, notes):
        for n, note in notes.items():
            self.notes[n] = note
        for each in self.touched:
            each.update(notes)

    def someone_answers(self, who, n, text):
        if n not in self.fixed and not (self.is_present[n] and self.states[n] in ("linked", "unlinked")):
            return
        fix = fix_of(self.people[who], self.item(n))
        self.fixed.add(n)
        asked = question(self.tenant, fix, answered=self.alt_text is not None)
        response = say(self.people[who], fix, asked, text, seen_at=self.looked[who])
        assert response.status_code == (409 if "alt" in self.touched[who] and text != self.alt_text else 202)
        if response.is_success and text != self.alt_text:
            self.alt_text = text
            for each in self.touched:
                each.add("alt")

    def no_accepted_work_is_lost(self):
        for n in range(3):
            item = self.item(n)
            assert (item["note"], item["stage"] != "gone") == (self.notes[n], self.is_present[n])
            assert (item["fix_id"] is not None) == (n in self.fixed)
            if n in self.fixed:
                file = self.tenant.get(settled(self.tenant, {"id": item["fix_id"]})["links"]["file"]).content
                written = zipfile.ZipFile(io.BytesIO(file)).read("word/document.xml").decode()
                assert written.count(f'descr="{self.alt_text}"') == (n + 1 if self.alt_text else 0)


def steps_of(town, chance):
    """Each kind of step once or twice, in any order. Hypothesis would leave most kinds out of a short history."""

    def who():
        return chance.randrange(2)

    def document():
        return chance.randrange(3)

    steps = [
        (town.a_document_is_renamed, document()),
        (town.the_site_is_down, chance.choice(OUTAGES)),
        (town.time_passes, chance.choice([8, 40])),
    ]
    for _ in range(2):
        steps += [
            (town.the_site_changes, document(), chance.choice(["linked", "unlinked", "down", "gone"])),
            (town.someone_looks_again, who()),
            (town.someone_plans, who(), chance.sample(range(3), chance.randint(1, 3)), chance.choice(WORDS)),
            (town.someone_undoes, who()),
            (town.someone_answers, who(), document(), chance.choice(WORDS)),
        ]
    return steps


@pytest.mark.parametrize(
    ("seed", "length"), [(0, 1), *(pytest.param(each, 4, marks=pytest.mark.slow) for each in range(1, 6))]
)
def test_no_accepted_work_is_lost_and_the_figures_add_up(service, web_server, monkeypatch, seed, length):
    service.configure(monitor_runs_kept=1)
    town, chance = Town(service, web_server, monkeypatch), Random(seed)
    steps = [step for _ in range(length) for step in steps_of(town, chance)]
    chance.shuffle(steps)
    for step, *arguments in steps:
        print(step.__name__, *arguments)
        step(*arguments)
        town.no_accepted_work_is_lost()
