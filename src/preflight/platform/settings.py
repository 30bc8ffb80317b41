"""The `PREFLIGHT_*` environment variables."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from preflight.platform.egress.policy import EgressPolicy
from preflight.platform.errors import SetupError

CommaList = Annotated[tuple[str, ...], NoDecode]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PREFLIGHT_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path(".preflight")
    database_url: SecretStr | None = None
    storage_url: str | None = None
    base_url: str | None = Field(None, pattern=r"^https?://[^\s?#]+$")
    secret_key: SecretStr | None = Field(None, min_length=16)
    previous_secret_key: SecretStr | None = None
    browser: str | None = None
    clamd: str | None = None
    egress_allow: CommaList = ()
    webhook_allow: CommaList = ()
    egress_public: bool = True
    rate_limit: int = Field(12_000, ge=0)
    max_open_scans: int = Field(5_000, ge=1)
    private_beta: bool = True
    retired_profiles: CommaList = ()
    metrics_token: SecretStr | None = None
    report_retention_days: int | None = Field(None, ge=1)
    monitor_runs_kept: int = Field(12, ge=1)
    smtp_url: SecretStr | None = None
    mail_from: str | None = Field(None, pattern=r"^[^\r\n]+@[^\r\n]+$", validate_default=True)
    vision_url: str | None = Field(None, pattern=r"^https?://[^\s?#@]+$")
    vision_model: str = ""
    vision_key: SecretStr | None = None
    vision_allow: CommaList = ()
    vision_seconds: int = Field(60, ge=1)
    credits_per_page: int = Field(1, ge=0)
    credits_per_ten_document_pages: int = Field(1, ge=0)
    credits_per_screenshot: int = Field(1, ge=0)
    worker_takes: Literal["all", "documents", "web"] = "all"
    worker_slots: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8), ge=1, le=64)
    worker_timeout_seconds: int = Field(30, ge=3)
    drain_seconds: int = Field(60, ge=0)
    document_seconds: int = Field(300, ge=1)
    document_memory_mb: int = Field(3072, ge=256)
    site_concurrency: int = Field(2, ge=1, le=32)
    min_free_disk_mb: int = Field(200, ge=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("egress_allow", "webhook_allow", "vision_allow", "retired_profiles", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return tuple(filter(None, map(str.strip, value.split(",")))) if isinstance(value, str) else value

    @field_validator("egress_allow", "webhook_allow", "vision_allow")
    @classmethod
    def _are_hosts(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        EgressPolicy(entries)
        return entries

    @field_validator("smtp_url")
    @classmethod
    def _is_mail_server(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not re.fullmatch(r"smtps?://([^/@]+@)?([\w.-]+|\[[\da-f:]+])(:\d{1,5})?/?", url.get_secret_value()):
            raise ValueError("write it as smtp://name:password@host:587, or with smtps://")
        return url

    @field_validator("mail_from")
    @classmethod
    def _goes_with_server(cls, sender: str | None, others: ValidationInfo) -> str | None:
        if others.data.get("smtp_url") and not sender:
            raise ValueError("PREFLIGHT_SMTP_URL needs the address that mail comes from")
        return sender

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    def scan_egress(self) -> EgressPolicy:
        return EgressPolicy(self.egress_allow, self.egress_public)

    def vision_egress(self) -> EgressPolicy:
        return EgressPolicy(self.vision_allow, self.egress_public)

    def webhook_egress(self) -> EgressPolicy:
        return EgressPolicy(self.webhook_allow, self.egress_public)


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # The values stay out of the message, since some are secrets.
        problems = (f"PREFLIGHT_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors())
        raise SetupError(" ".join(problems) + " Correct the setting or unset it.") from None
