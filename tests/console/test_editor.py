"""Every control of the editor of tags, by pointer and by keyboard, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.people import Person
from tests.console.test_browser import browser, open_as, page  # noqa: F401
from tests.fixes.newsletter import newsletter
from tests.harness.tenant import PDF
from tests.inventory.clerk import fix_upload, settled, uploaded
from tests.repair.doubting import doubted
from tests.repair.pdf_fixing import outline


class Hands:
    """Keeps account of the buttons that it has used."""

    def __init__(self, page):  # noqa: F811
        self.page, self.used = page, set()

    def idle(self):
        self.page.wait_for_selector("#editor-frame:not([aria-busy=true])")

    def option(self, text):
        return self.page.get_by_role("option", name=text).first

    def cell(self, text):
        return self.page.locator("#grid [data-place]").filter(has_text=re.compile(f"^{text}$")).first

    def tool(self, label, says="Saved"):
        self.idle()
        button = self.page.get_by_role("toolbar").get_by_role("button", name=re.compile(f"^{label}( |$)")).first
        self.used.add(button.get_attribute("data-command"))
        self.page.evaluate("document.getElementById('editor-status').replaceChildren()")
        self.use(button)
        self.idle()
        if says:
            assert says in self.page.locator("#editor-status").inner_text()

    def fill(self, label, **fields):
        self.tool(label, says=None)
        for name, value in fields.items():
            control = self.page.locator(f"dialog[open] [name={name}]")
            control.select_option(label=value) if name in ("word", "line") else control.fill(value)
        self.save()
        self.idle()
        assert self.page.locator("dialog[open] .fault").all_inner_texts() == []

    def point(self, x, y):
        """From the page's points to the window's pixels."""
        script = "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()"
        found = self.page.locator("#sheet svg").evaluate(script, [x, y])
        return found["x"], found["y"]

    def box_of(self, text):
        return [float(each) for each in self.option(text).get_attribute("data-box").split()]

    def rows(self):
        return [row.locator("> *").all_inner_texts() for row in self.page.locator("#grid tr").all()]


class Pointer(Hands):
    def use(self, button):
        button.click()

    def save(self):
        self.page.locator("dialog[open] .primary").click()

    def choose(self, text, *, also=None, until=None):
        left, top, right, bottom = self.box_of(text)
        self.page.mouse.click(*self.point((left + right) / 2, (top + bottom) / 2))
        for other, key in ((also, "Control"), (until, "Shift")):
            if other:
                self.option(other).click(modifiers=[key])

    def choose_cell(self, text, until=None):
        self.cell(text).click()
        if until:
            self.cell(until).click(modifiers=["Shift"])

    def drag(self, start, end):
        self.page.mouse.move(*self.point(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(*end), steps=3)
        self.page.mouse.up()
        self.idle()

    def box_around(self, text):
        left, top, right, bottom = self.box_of(text)
        self.drag((left - 4, top - 3), (right + 4, bottom + 3))
        self.tool("Draw a box", "Click two corners")
        for corner in ((left - 4, top - 3), (right + 4, bottom + 3)):
            self.page.mouse.click(*self.point(*corner))

    def move_line(self, name, by):
        line = self.page.get_by_role("slider", name=name)
        x, y = float(line.get_attribute("aria-valuenow")), float(self.lines("rows")[0]) + 5
        self.drag((x, y), (x + by, y))

    def lines(self, axis):
        return self.page.locator("#grid").get_attribute(f"data-{axis}").split()

    def turn(self, name):
        self.page.get_by_role("link", name=f"{name} page").first.click()
        self.idle()


class Keys(Hands):
    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.idle()

    def use(self, button):
        key = button.get_attribute("aria-keyshortcuts").split()[0]
        self.page.keyboard.press(re.sub(r"\b[A-Z]$", lambda letter: letter[0].lower(), key))

    def save(self):
        self.page.locator("dialog[open] [name]").first.press("Enter")

    def _go(self, text, held=""):
        options = self.page.get_by_role("option")
        here, there = (
            each.evaluate("each => [...each.parentNode.children].indexOf(each)")
            for each in (options.and_(self.page.locator(":focus")), self.option(text))
        )
        self.press(*[held + ("ArrowDown" if there > here else "ArrowUp")] * abs(there - here))

    def choose(self, text, *, also=None, until=None):
        self.press("End", "Home")
        self._go(text)
        if also:
            self._go(also, "Control+")
            self.press("Space")
        if until:
            self._go(until, "Shift+")

    def choose_cell(self, text, until=None):
        x, y = map(int, self.cell(text).get_attribute("data-place").split())
        self.press("Control+Home", *["ArrowDown"] * y, *["ArrowRight"] * x)
        expect(self.cell(text)).to_be_focused()
        if until:
            self.press("Shift+ArrowRight")

    def box_around(self, text):
        self.choose(text)
        self.tool("Draw a box", "Click two corners")
        self.press("ArrowLeft", "Shift+ArrowRight")
        expect(self.page.locator("#editor-status")).to_contain_text("The box holds")

    def move_line(self, name, by):
        self.press("Tab", "Tab", "ArrowDown")
        expect(self.page.get_by_role("slider", name=name)).to_be_focused()
        self.press(*["ArrowRight" if by > 0 else "ArrowLeft"] * (abs(by) // 3), "Enter")

    def turn(self, name):
        self.press("PageDown" if name == "Next" else "PageUp")


def opened(tenant, person, page, data):  # noqa: F811
    fix = fix_upload(tenant, uploaded(tenant, data, "news.pdf", PDF))
    page.set_viewport_size({"width": 1500, "height": 1250})
    open_as(person, page, "review_tags", fix_id=fix["id"])
    page.get_by_role("option").first.focus()
    return fix


@pytest.mark.parametrize("means", [Pointer, pytest.param(Keys, marks=pytest.mark.slow)])
def test_every_control_does_its_work_with_no_page_load(tenant, owner, page, means):  # noqa: F811
    fix, user = opened(tenant, owner, page, newsletter()), means(page)
    offered = set(page.locator("[role=toolbar] button").evaluate_all("all => all.map(each => each.dataset.command)"))
    page.evaluate("window.isFirstLoad = true")

    user.choose("Moorings")
    for role in (
        "Caption",
        "Quotation",
        "Footnote",
        "Paragraph",
        *(f"Heading {level}" for level in (6, 5, 4, 3, 1, 2)),
    ):
        user.tool(role)
    user.tool("Heading 2", "it is so already")
    user.tool("Undo", "Undone: giving a block the role “Heading level 2” on page 1")
    expect(user.option("Moorings")).to_contain_text("Heading level 1")
    user.tool("Redo", "Redone")
    user.tool("Read later")
    user.tool("Read earlier")
    user.choose("527,000")
    user.fill("Edit", text="A mooring costs $2,000 a year. Pay it by the first of May.")
    user.fill("Split", word="Pay it by the first (a new line)")
    user.choose("$2,000", also="Pay it")
    user.tool("Join")
    user.choose("Ropes")
    user.tool("List")
    user.choose("Fenders", until="Flares")
    user.tool("Indent")
    user.choose("Flares")
    user.tool("Outdent")
    user.choose("Sundays")
    user.tool("Bring back")
    user.choose("Skipped picture")
    user.fill("Bring back", short="A ring of light")
    user.tool("Hide")
    user.choose("A chart")
    user.fill("Formula", short="x squared")
    user.fill("Figure", short="Boats by month", long="May had 40, and June 55.")
    user.choose("Form field")
    user.fill("Edit", text="Name of the owner")
    user.tool("Read later")
    user.box_around("Harbour news")
    user.fill("Edit", text="Issue of spring")
    user.choose("Day Opens", until="Friday")
    user.tool("Table")
    user.fill("Set the headers", rows="1", columns="1")
    user.tool("Zoom", None)
    expect(page.get_by_role("button", name="Zoom")).to_have_attribute("aria-pressed", "true")
    user.tool("Zoom", None)

    user.turn("Next")
    user.choose("Table")
    user.tool("Join")
    user.turn("Previous")
    user.choose("Berth")
    user.tool("Edit", None)
    offered |= set(page.locator("[role=toolbar] button").evaluate_all("all => all.map(each => each.dataset.command)"))
    user.choose_cell("120 40")
    user.fill("Add a line", line="to the left of “40”")
    assert user.rows()[:2] == [["Berth", "Fee and deposit"], ["North", "120", "40"]]
    user.choose_cell("Fee and deposit")
    user.tool("Split merged cells")
    assert user.rows()[0] == ["Berth", "Fee", "and deposit"]
    user.move_line("Line after column 2", 18)
    assert user.rows()[0] == ["Berth", "Fee and", "deposit"]
    user.choose_cell("Fee and")
    user.fill("Correct the text", text="Fee")
    user.choose_cell("95", until="30")
    user.tool("Merge cells")
    user.tool("Remove the line below")
    user.choose_cell("North")
    user.tool("Remove the line to the right")
    user.tool("Start a new table here")
    for _ in range(4):
        user.tool("Undo", "Undone")
    user.choose_cell("West")
    for label in ("Column header", "Plain cell", "Row header"):
        user.tool(label)
    user.tool("Leave the table", None)
    expect(user.option("Berth")).to_be_focused()
    assert (offered - user.used, page.evaluate("window.isFirstLoad")) == (set(), True)

    done = settled(tenant, fix)
    assert done["notes"] == []
    first, second = outline(tenant.get(done["links"]["file"]).content)
    assert [(block.role, block.depth, block.text) for block in first.blocks if not block.rows] == [
        ("H1", 0, "Harbour news"),
        ("P", 0, "Issue of spring"),
        ("H2", 0, "Moorings"),
        ("P", 0, "A mooring costs $2,000 a year. Pay it by the first of May."),
        ("LI", 1, "- Ropes"),
        ("LI", 2, "- Fenders"),
        ("LI", 1, "- Flares"),
        ("P", 0, "The office is closed on Sundays."),
        ("Figure", 0, "Boats by month\n\nMay had 40, and June 55."),
        ("Form", 1, "Name of the boat"),
        ("Form", 1, "Name of the owner"),
    ]
    tables = [block for each in (first, second) for block in each.blocks if block.rows]
    assert [
        [" ".join(f"{cell.text}{'*' * bool(cell.scope)}" for cell in row) for row in each.rows] for each in tables
    ] == [
        ["Day* Opens*", "Monday* 9:00", "Friday* 10:00"],
        ["Berth* Fee* deposit*", "North 120 40", "South 95 30", "West* 80 25"],
        ["East 60 20", "Quay  "],
    ]


def test_blocks_and_lines_are_dragged_and_quick_keys_wait_their_turn(tenant, owner, page):  # noqa: F811
    opened(tenant, owner, page, newsletter())
    user, keys = Pointer(page), Keys(page)
    keys.press("ArrowDown", "2", "ArrowDown", "q", "ArrowDown", "n")
    assert page.locator("[role=option] strong").all_inner_texts()[1:4] == [
        "2. Heading level 2",
        "3. Quotation",
        "4. Footnote",
    ]
    user.option("Ropes").drag_to(user.option("Moorings"), target_position={"x": 40, "y": 3})
    expect(user.option("Ropes")).to_contain_text("2. Footnote")
    user.option("Berth").dblclick()
    expect(user.cell("Berth")).to_be_focused()
    page.mouse.click(*user.point(float(user.lines("columns")[-1]) - 50, float(user.lines("rows")[0]) - 7))
    expect(user.cell("120")).to_be_visible()
    page.get_by_role("slider", name="Line after row 1").focus()
    keys.press("ArrowRight", "Delete")
    assert user.rows()[1] == ["North South", "120 95", "40 30"]
    page.mouse.click(*user.point(float(user.lines("columns")[0]) - 7, sum(map(float, user.lines("rows")[1:3])) / 2))
    expect(user.cell("South")).to_be_visible()


def test_a_refusal_keeps_what_was_typed_and_shows_the_other_persons_change(service, tenant, owner, page):  # noqa: F811
    fix, user = opened(tenant, owner, page, doubted()), Pointer(page)
    other, key = Person.joined(service, tenant, "developer"), user.option("Harbour fees").get_attribute("data-key")
    user.option("527,000").dblclick()
    page.get_by_label("What a screen reader says").fill("A mooring costs $2,000 a year.")
    other.send("edit_tags", {"page": 1, "action": "role", "keys": key, "value": "Note"}, fix_id=fix["id"])
    user.save()
    expect(page.get_by_role("alert").filter(has_text="Someone else has just corrected")).to_be_visible()
    expect(page.locator("#blocks")).to_contain_text("1. Footnote")
    user.save()
    expect(page.get_by_role("button", name="It reads right")).to_have_count(1)
    page.get_by_role("button", name="It reads right").click()
    expect(page.get_by_role("button", name="It reads right")).to_have_count(0)
    assert not [each for each in tenant.all(settled(tenant, fix)["links"]["questions"]) if each["kind"] == "check"]
    user.tool("Undo", "Undone: accepting a doubtful place")
    user.tool("Undo", "Undone: correcting words to “$2,000”")
    expect(user.option("527,000")).to_be_visible()

    user.option("527,000").dblclick()
    page.get_by_role("button", name="Cancel").click()
    user.option("527,000").dblclick()
    page.get_by_label("What a screen reader says").fill("Kept")
    page.context.clear_cookies()
    user.save()
    expect(page.get_by_role("alert").filter(has_text="Sign in again")).to_be_visible()
    expect(page.get_by_label("What a screen reader says")).to_have_value("Kept")
