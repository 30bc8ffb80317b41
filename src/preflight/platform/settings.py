"""The `PREFLIGHT_*` environment variables. Every command reads them, and pydantic takes longer to load than a scan."""

import os
import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from preflight.platform.egress.policy import EgressPolicy
from preflight.platform.errors import SetupError

Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
CommaList = tuple[str, ...]
MIN_SECRET_KEY = 16
GROUP_ROLE = re.compile(
    r"(?P<group>.+?)\s*=\s*(?P<role>owner|admin|billing|developer|viewer)((?<=per|wer)\s*:\s*(?P<section>.+))?"
)
_SWITCH = dict.fromkeys(("1", "true", "t", "yes", "y", "on"), True) | dict.fromkeys(
    ("0", "false", "f", "no", "n", "off"), False
)
_FORMS = {
    "base_url": (r"https?://[^\s?#]+", "Write it as https://host"),
    "vision_url": (r"https?://[^\s?#@]+", "Write it as http://host:port/v1"),
    "mail_from": (r"[^\r\n]+@[^\r\n]+", "Write a mail address, on one line"),
    "smtp_url": (
        r"smtps?://([^/@]+@)?([\w.-]+|\[[\da-f:]+])(:\d{1,5})?/?",
        "Write it as smtp://name:password@host:587, or with smtps://",
    ),
    "oidc_issuer": (
        r"(https://[^\s/?#@]+|http://(localhost|127(\.\d{1,3}){3}|\[::1])(:\d+)?)(/[^\s?#]*)?",
        "Write it as https://host/path. Only a provider on this machine may use http",
    ),
    "secret_key": (rf"(?s).{{{MIN_SECRET_KEY},}}", f"It needs at least {MIN_SECRET_KEY} characters"),
}


class Secret:
    """Text that stays out of logs and tracebacks."""

    def __init__(self, text: str) -> None:
        self._text = text

    def get_secret_value(self) -> str:
        return self._text

    def __bool__(self) -> bool:
        return bool(self._text)

    def __repr__(self) -> str:
        return "**********"


@dataclass(frozen=True, init=False)
class Settings:
    """What is not given comes from the environment, or else is the default."""

    data_dir: Path = Path(".preflight")
    cache_dir: str | None = None
    database_url: Secret | None = None
    storage_url: str | None = None
    base_url: str | None = None
    secret_key: Secret | None = None
    previous_secret_key: Secret | None = None
    browser: str | None = None
    clamd: str | None = None
    egress_allow: CommaList = ()
    webhook_allow: CommaList = ()
    egress_public: bool = True
    rate_limit: Count = 12_000
    max_open_scans: Positive = 5_000
    private_beta: bool = True
    retired_profiles: CommaList = ()
    metrics_token: Secret | None = None
    report_retention_days: Positive | None = None
    monitor_runs_kept: Positive = 12
    smtp_url: Secret | None = None
    mail_from: str | None = None
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: Secret | None = None
    oidc_roles: CommaList = ()
    oidc_groups_claim: str = "groups"
    oidc_organization: str | None = None
    oidc_required: bool = False
    vision_url: str | None = None
    vision_model: str = ""
    vision_key: Secret | None = None
    vision_allow: CommaList = ()
    vision_seconds: Positive = 60
    credits_per_page: Count = 1
    credits_per_ten_document_pages: Count = 1
    credits_per_screenshot: Count = 1
    worker_takes: Literal["all", "documents", "web"] = "all"
    worker_slots: Annotated[int, Meta(ge=1, le=64)] = min(os.cpu_count() or 1, 8)
    worker_timeout_seconds: Annotated[int, Meta(ge=3)] = 30
    drain_seconds: Count = 60
    document_seconds: Positive = 300
    document_memory_mb: Annotated[int, Meta(ge=256)] = 4096
    site_concurrency: Annotated[int, Meta(ge=1, le=32)] = 2
    min_free_disk_mb: Count = 200
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    def __init__(self, **given: object) -> None:
        environment = {name.upper(): text for name, text in os.environ.items() if text}
        problems = []
        for each in fields(self):
            variable = f"PREFLIGHT_{each.name.upper()}"
            try:
                value = given.pop(each.name, environment.get(variable, each.default))
                object.__setattr__(self, each.name, _read(each.name, each.type, value))
            except ValueError as error:
                problems.append(f"{variable}: {str(error).rstrip('.')}.")
        if given:
            raise TypeError(f"There is no setting {min(given)}.")
        if self.smtp_url and not self.mail_from:
            problems.append("PREFLIGHT_MAIL_FROM: PREFLIGHT_SMTP_URL needs the address that mail comes from.")
        if not problems and bool(self.oidc_issuer) != bool(self.oidc_client_id):
            problems.append("PREFLIGHT_OIDC_ISSUER and PREFLIGHT_OIDC_CLIENT_ID: each needs the other.")
        if not problems and self.oidc_required and not self.oidc_issuer:
            problems.append("PREFLIGHT_OIDC_REQUIRED: nobody could sign in without PREFLIGHT_OIDC_ISSUER.")
        if problems:
            raise SetupError(" ".join(problems) + " Correct the setting or unset it.")

    def scan_egress(self) -> EgressPolicy:
        return EgressPolicy(self.egress_allow, self.egress_public)

    def vision_egress(self) -> EgressPolicy:
        return EgressPolicy(self.vision_allow, self.egress_public)

    def webhook_egress(self) -> EgressPolicy:
        return EgressPolicy(self.webhook_allow, self.egress_public)


def _read(name: str, shape: Any, value: Any) -> object:
    """Its errors never quote a secret."""
    value = value.get_secret_value() if isinstance(value, Secret) else value
    if value is not None and name in _FORMS and not re.fullmatch(_FORMS[name][0], value):
        raise ValueError(_FORMS[name][1])
    if shape is Path:
        return Path(value).expanduser().absolute()
    if shape == Secret | None:
        return None if value is None else Secret(value)
    if shape == CommaList:
        entries = tuple(filter(None, map(str.strip, value.split(",") if isinstance(value, str) else value)))
        if name.endswith("_allow"):
            EgressPolicy(entries)
        if name == "oidc_roles" and (bad := next((each for each in entries if not GROUP_ROLE.fullmatch(each)), None)):
            raise ValueError(f"Write “{bad}” as group=role, or as group=developer:Section or group=viewer:Section")
        return entries
    if shape is bool and isinstance(value, str):
        if value.lower() not in _SWITCH:
            raise ValueError("Write true or false")
        return _SWITCH[value.lower()]
    if (
        shape not in (str, str | None)
        and isinstance(value, str)
        and re.fullmatch(r"\s*[+-]?\d(_?\d)*(\.0+)?\s*", value)
    ):
        value = int(value.partition(".")[0])
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError:
        raise ValueError(f"Write {_described(msgspec.inspect.type_info(shape))}") from None


def _described(shape: msgspec.inspect.Type) -> str:
    match shape:
        case msgspec.inspect.UnionType(types=(first, *_)):
            return _described(first)
        case msgspec.inspect.LiteralType(values=values):
            return f"one of {', '.join(map(str, values))}"
        case msgspec.inspect.IntType(ge=least, le=most):
            return f"a whole number from {least} to {most}" if most else f"a whole number of {least} or more"
    return "it as text"
