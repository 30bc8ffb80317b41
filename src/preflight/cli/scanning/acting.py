"""The login and journeys of a run: their secrets, and which targets they are for."""

import json
import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from preflight.cli.scanning.options import Options
from preflight.cli.scanning.targets import Target
from preflight.cli.scanning.texts import read_text
from preflight.cli.terminal import UsageError, note
from preflight.engines.web.journeys import App, Script
from preflight.platform.urls import origin_of
from preflight.standards.kinds import kind_named

if TYPE_CHECKING:
    from pydantic import ValidationError

# `$${` stands for `${` itself.
_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_]\w*)\}")


class Acting:
    """They are for one site, since a password must not be typed into another: that of the login's `start` if it
    is a target, and else the first."""

    def __init__(self, options: Options, targets: Sequence[Target]) -> None:
        self._policy = options.policy
        pages = [each for each in targets if not each.problem and (each.url or _may_be_page(each))]
        self._members = _members(options) if pages else {}
        start = self._members.get("login", {}).get("start") or ""
        named = [each for each in pages if "://" in start and site_of(each) == origin_of(start)]
        self._first = min(named or pages, key=lambda each: _rank(each, (named or pages)[0]), default=None)
        if self._first and self._members.keys() - {"storage_state"} and len(set(map(site_of, pages))) > 1:
            note(f"The sign-in steps and the journeys are used only for {site_of(self._first) or 'the local files'}.")

    @property
    def signs_in(self) -> bool:
        return "login" in self._members

    def leads(self, target: Target) -> bool:
        """Whether the journeys are taken with this target."""
        return target == self._first

    def members(self, target: Target) -> dict[str, Any]:
        """Of the target's asset, as the API takes them."""
        members = self._members_at(site_of(target))
        if not self.leads(target):
            members.pop("journeys", None)
        return members

    def script(self, origin: str | None) -> Script:
        if not (members := self._members_at(origin)):
            return Script()
        from preflight.pipeline.journey_inputs import Scripted

        return Scripted.model_validate(members).script() or Script()

    @cached_property
    def app(self) -> App:
        app = self._policy.app
        routes, exclude = tuple(app.get("routes", ())), (*app.get("exclude", ()), *self._policy.exclude)
        return App(app.get("spa"), app.get("base_path"), routes, exclude)

    def app_for(self, target: Target) -> App:
        """Only the index of a folder is its single-page app."""
        is_app = self.leads(target) or target.path == "index.html"
        return self.app if is_app else App(False, self.app.base_path, exclude=self.app.exclude)

    def _members_at(self, origin: str | None) -> dict[str, Any]:
        is_home = self._first is not None and origin == site_of(self._first)
        return {name: each for name, each in self._members.items() if is_home or name == "storage_state"}


def site_of(target: Target) -> str | None:
    return origin_of(target.url) if target.url else None


def _may_be_page(target: Target) -> bool:
    kind = kind_named(target.path)
    return kind is None or not kind.is_document


def _rank(target: Target, first: Target) -> tuple[bool, bool]:
    return (site_of(target), target.root) != (site_of(first), first.root), target.path != "index.html"


def _members(options: Options) -> dict[str, Any]:
    policy, members = options.policy, dict[str, Any]()
    if policy.login:
        members["login"] = _filled(policy.login)
    if policy.journeys:
        members["journeys"] = [_filled(each) for each in policy.journeys]
    if options.flags.storage_state:
        members["storage_state"] = _storage_state(options.flags.storage_state)
    return members


def _filled(journey: dict[str, Any]) -> dict[str, Any]:
    """What comes from the environment is a secret, unless the step says otherwise."""
    steps = []
    for step in journey["steps"]:
        value = step.get("value", "")
        is_secret = any(not escaped for escaped, _ in _VARIABLE.findall(value))
        filled = {"value": _VARIABLE.sub(_from_environment, value)} if value else {}
        steps.append(({"secret": True} if is_secret else {}) | step | filled)
    return journey | {"steps": steps}


def _from_environment(found: re.Match[str]) -> str:
    if found[1]:
        return found[0][1:]
    if not (value := os.environ.get(found[2])):
        raise UsageError(f"A step needs the environment variable {found[2]}, which is not set or is empty.")
    return value


def _storage_state(path: Path) -> dict[str, Any]:
    from pydantic import ValidationError

    from preflight.pipeline.journey_inputs import StorageStateInput

    try:
        return StorageStateInput.model_validate(json.loads(read_text(path))).model_dump()
    except ValidationError as error:
        cause = _first_problem(error)
    except ValueError:
        cause = "it is not JSON"
    raise UsageError(f"{path} is not a storage state as Playwright saves it: {cause}. Save it again.")


def _first_problem(error: "ValidationError") -> str:
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc'])) or 'the file'}: {problem['msg']}"
