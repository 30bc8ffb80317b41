"""Logins, journeys and the serving of an application, as users write them in requests and in `preflight.toml`."""

from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, BaseModel, Field, StrictBool, model_validator

from preflight.engines.web.journeys import Action, App, BrowserState, Journey, Script, Step
from preflight.platform.inputs import Input, Storable

_Text = Annotated[str, Field(min_length=1, max_length=2048), Storable]
_Path = Annotated[str, Field(pattern=r"^(/([^/\\\s][^\s]*)?|#[/!]\S*)$", max_length=2048), Storable]
_ACTIONS: tuple[Action, ...] = get_args(Action)


class StepInput(Input):
    goto: _Text | None = None
    click: _Text | None = None
    fill: _Text | None = None
    select: _Text | None = None
    check: _Text | None = None
    hover: _Text | None = None
    press: _Text | None = None
    wait_for: _Text | None = None
    scan: _Text | None = None
    value: Annotated[str, Field(max_length=10_000)] | None = Field(None, repr=False)
    secret: StrictBool | None = Field(None, description="By default, all that the sign-in steps fill in is secret.")

    def step(self, *, secret: bool = False) -> Step:
        [action] = (each for each in _ACTIONS if getattr(self, each))
        secret = secret if self.secret is None else self.secret
        return Step(action, getattr(self, action), self.value or "", secret and action == "fill")

    @model_validator(mode="after")
    def _is_one_step(self) -> Self:
        if sum(getattr(self, each) is not None for each in _ACTIONS) != 1:
            raise ValueError(f"a step has exactly one of {', '.join(_ACTIONS)}")
        if (self.value is not None) != bool(self.fill or self.select):
            raise ValueError("fill and select need a value, and no other step takes one")
        return self


class LoginInput(Input):
    start: _Text | None = None
    steps: Annotated[list[StepInput], Field(min_length=1, max_length=100)]


class JourneyInput(LoginInput):
    name: Annotated[str, Field(min_length=1, max_length=100), Storable]

    def journey(self) -> Journey:
        """One that never says `scan` is scanned where it ends."""
        steps = [each.step() for each in self.steps]
        steps += [Step("scan", "end")] * all(each.action != "scan" for each in steps)
        return Journey(self.name, self.start, tuple(steps))


class AppInput(Input):
    spa: StrictBool | None = None
    base_path: Annotated[_Path, AfterValidator(lambda path: f"{path.rstrip('/')}/")] | None = None
    routes: Annotated[list[_Path], Field(max_length=1000)] = Field(default_factory=list)
    exclude: Annotated[list[_Text], Field(max_length=100)] = Field(default_factory=list)

    def app(self) -> App:
        return App(self.spa, self.base_path, tuple(self.routes), tuple(self.exclude))


class _Item(BaseModel):
    name: str
    value: str = Field(repr=False)


class _Cookie(_Item):
    domain: Annotated[str, Field(min_length=1)]
    path: str = "/"
    expires: float = -1
    httpOnly: bool = False
    secure: bool = False
    sameSite: Annotated[str, Field(pattern="^(Strict|Lax|None)$")] = "Lax"

    def cookie(self) -> dict[str, Any]:
        # Playwright's format has no port, so the cookie holds for any.
        cookie = self.model_dump(exclude={"expires"} if self.expires < 0 else set()) | {"sourcePort": -1}
        return cookie | {
            "sourceScheme": "Unset",
            "sameSite": self.sameSite if self.secure else self.sameSite.replace("None", "Lax"),
        }


class _Origin(BaseModel):
    origin: str
    localStorage: list[_Item] = Field(default_factory=list)


class StorageStateInput(BaseModel):
    """As Playwright saves it. What else it saves is passed over."""

    cookies: Annotated[list[_Cookie], Field(max_length=1000)]
    origins: Annotated[list[_Origin], Field(max_length=100)] = Field(default_factory=list)

    def state(self) -> BrowserState:
        storage = {
            each.origin.rstrip("/"): {item.name: item.value for item in each.localStorage} for each in self.origins
        }
        return BrowserState([each.cookie() for each in self.cookies], storage)


class Steps(Input):
    login: LoginInput | None = Field(None, repr=False)
    journeys: Annotated[list[JourneyInput], Field(max_length=100)] = Field(default_factory=list, repr=False)

    @model_validator(mode="after")
    def _has_distinct_names(self) -> Self:
        if len({each.name for each in self.journeys}) < len(self.journeys):
            raise ValueError("two journeys have the same name")
        return self


class Scripted(Steps):
    """The members of any asset whose pages can be acted on."""

    storage_state: StorageStateInput | None = Field(None, repr=False)

    def script(self) -> Script | None:
        if not (self.login or self.journeys or self.storage_state):
            return None
        steps = tuple(each.step(secret=True) for each in self.login.steps) if self.login else ()
        login = Journey("login", self.login.start, steps) if self.login else None
        state = self.storage_state.state() if self.storage_state else None
        return Script(login, tuple(each.journey() for each in self.journeys), state)
