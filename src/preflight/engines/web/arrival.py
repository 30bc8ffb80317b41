"""How a loading page looks, as far as that tells whether its content has come."""

from dataclasses import dataclass

from preflight.engines.contract import ShortPage
from preflight.engines.web import scripts
from preflight.engines.web.tab import Tab


@dataclass(frozen=True, slots=True)
class Arrival:
    # It has little text outside its header, menus and footer.
    sparse: bool
    scripted: bool
    # It has nothing at all there.
    hollow: bool
    # It shows a spinner, or words such as "Loading".
    says_loading: bool
    # The element that an application renders into is empty, or some other box that a script could fill.
    empty_mount: bool
    empty_slot: bool
    sign_in_form: bool
    bot_check: bool
    short: ShortPage | None

    @property
    def unrendered(self) -> bool:
        return self.hollow or self.empty_mount or (self.sparse and self.says_loading)

    @property
    def expects_more(self) -> bool:
        return self.unrendered or self.says_loading or self.empty_slot


def look_at(tab: Tab, *, thorough: bool) -> Arrival:
    found = tab.evaluate(f"{scripts.standalone('arrival')}({int(thorough)})")
    short = found.pop("short")
    return Arrival(**found, short=ShortPage(**short, tests_for_robots=found["bot_check"]) if short else None)
