"""Tries each part that the service needs. It creates no data directory."""

import os
from collections.abc import Iterator
from contextlib import closing
from typing import Literal

from preflight.engines.runner import Engines
from preflight.platform.clamd import admits_its_limits
from preflight.platform.errors import Outage, Refusal, SetupError
from preflight.platform.failures import ScanFailure
from preflight.platform.libreoffice.converter import PARTS, program_folder
from preflight.platform.logs import configure_logs
from preflight.platform.runtime import Runtime
from preflight.platform.settings import Settings
from preflight.scans.signing_keys import current_key
from preflight.service.health import count_workers, scanner_state
from preflight.service.schema import schema_version
from preflight.tenants.people.sessions import provider_organization

State = Literal["ok", "warning", "missing"]
Diagnosis = tuple[str, State, str]
_LAYERS = {"landlock": "can read the service's files", "seccomp": "can open sockets"}


def diagnose() -> Iterator[Diagnosis]:
    settings = Settings()
    configure_logs("error")
    with closing(Engines(browser=settings.browser)) as engines:
        yield "browser", *_browser(engines)
        yield "sandbox", *_sandbox(engines)
        yield "libreoffice", *_libreoffice(engines)
    yield "scans", *_recognition()
    yield from _stored_data(settings)
    yield "scanner", *_scanner(settings)
    if settings.oidc_issuer:
        yield "sign-on", *diagnose_sign_on(settings)


def diagnose_sign_on(settings: Settings) -> tuple[State, str]:
    from preflight.tenants.people.provider import ALGORITHMS, Challenge, Provider

    callback = f"{(settings.base_url or 'http://127.0.0.1:8000').rstrip('/')}/sso/callback"
    try:
        provider = Provider(settings)
        provider.keys()
        # A provider checks who asks before it checks the code.
        error = provider.exchange("made-up", Challenge().verifier, callback).get("error")
    except Refusal as refusal:
        return "missing", f"{refusal.message.rpartition(' Try again')[0]} Check PREFLIGHT_OIDC_ISSUER."
    if error in ("invalid_client", "unauthorized_client"):
        return (
            "missing",
            "The provider refuses PREFLIGHT_OIDC_CLIENT_ID or PREFLIGHT_OIDC_CLIENT_SECRET. Copy them again.",
        )
    if set(provider.metadata.get("id_token_signing_alg_values_supported") or ALGORITHMS).isdisjoint(ALGORITHMS):
        return "missing", "The provider signs with no algorithm that Preflight takes. Have it use RS256."
    if not settings.base_url:
        return "warning", "Set PREFLIGHT_BASE_URL, and give the provider its /sso/callback as the redirect address."
    who = "the listed groups and invited people" if settings.oidc_roles else "only members and invited people"
    return "ok", f"{provider.issuer} knows this client, for {who}. Its redirect address must be {callback}."


def _browser(engines: Engines) -> tuple[State, str]:
    try:
        with engines.web.borrow_browser() as browser:
            sandboxed, executable = browser.sandboxed, browser.executable
    except ScanFailure as failure:
        return "missing", f"Documents can be scanned, and web pages cannot. {failure.message}"
    if sandboxed:
        return "ok", f"{executable}, with its sandbox."
    remedy = "As root it has none: run as another user." if os.geteuid() == 0 else "Allow unprivileged user namespaces."
    return "warning", f"{executable} runs without its sandbox. {remedy}"


def _sandbox(engines: Engines) -> tuple[State, str]:
    try:
        layers = engines.sandbox.layers()
    except ScanFailure:
        return "missing", "The document parsers do not start. Install Preflight again, in a new environment."
    if lacking := {layer: effect for layer, effect in _LAYERS.items() if layer not in layers}:
        harm = " and ".join(lacking.values())
        return "warning", f"No {' or '.join(lacking)}: a parser that is taken over {harm}. Use Linux 5.13 or later."
    return "ok", f"Documents are parsed under {', '.join(layers)}."


def _libreoffice(engines: Engines) -> tuple[State, str]:
    office, loss = engines.libreoffice, "Old formats are not scanned, and questions show no chart, shape or slide"
    try:
        if lacks := dict.fromkeys(filter(None, map(office.lack, PARTS))):
            return "warning", f"{loss}: {'; '.join(lacks)}."
        office.convert(b"{\\rtf1 Preflight}", "rtf", "docx", ["docx"])
    except ScanFailure as failure:
        return "warning", f"{loss}, since {program_folder()} does not work ({failure.code}). Install LibreOffice again."
    return "ok", f"{program_folder()}, confined as the parsers are."


def _recognition() -> tuple[State, str]:
    from preflight.repair.pdf.ocr import languages, tesseract

    try:
        from preflight.repair.pdf.ocr.networks import load_networks

        load_networks()
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        return "missing", f"The text of scans cannot be recognized: {error}. Install Preflight again."
    try:
        others = [data for data in tesseract.installed_data() if languages.is_wanted(data)]
    except tesseract.TesseractFailed as error:
        return "warning", f"Scans in other scripts than Latin, Chinese and Japanese need Tesseract, and {error}."
    more = f"Tesseract adds {', '.join(others)}" if others else "Other scripts need Tesseract and its data"
    return "ok", f"Latin letters, Chinese and Japanese are recognized. {more}."


def _stored_data(settings: Settings) -> Iterator[Diagnosis]:
    if not (settings.data_dir.exists() or settings.database_url or settings.storage_url):
        parent = next(folder for folder in settings.data_dir.parents if folder.exists())
        for part in ("database", "storage"):
            if parent.is_dir() and os.access(parent, os.W_OK):
                yield part, "ok", f"None yet. `preflight serve` will make it in {settings.data_dir}."
            else:
                yield part, "missing", f"Cannot write in {parent}. Set PREFLIGHT_DATA_DIR to another folder."
        return
    try:
        runtime = Runtime(settings)
    except SetupError as error:
        yield "storage", "missing", str(error)
        return
    with closing(runtime):
        yield "database", *_database(runtime)
        try:
            runtime.store.check()
            yield "storage", "ok", f"{runtime.store.folder or 'The S3 bucket'} can be written."
        except Outage as outage:
            yield "storage", "missing", f"{outage.message} Check PREFLIGHT_STORAGE_URL and the AWS_* variables."


def _database(runtime: Runtime) -> tuple[State, str]:
    try:
        if (version := schema_version(runtime)) is None:
            return "ok", "It is empty. `preflight serve` will set it up."
        with runtime.read() as db:
            current_key(db)
            if db.settings.oidc_issuer and provider_organization(db) is None:
                return "missing", "It has no one organization for single sign-on. Set PREFLIGHT_OIDC_ORGANIZATION."
            return "ok", f"{runtime.engine.dialect.name}, schema {version}. Workers running: {count_workers(db)}."
    except Outage as outage:
        return "missing", f"{outage.message} Check PREFLIGHT_DATABASE_URL."
    except SetupError as error:
        return "missing", str(error)


def _scanner(settings: Settings) -> tuple[State, str]:
    state = scanner_state(settings.clamd)
    if state == "not_configured":
        return "warning", "Uploads are not scanned for malware. Set PREFLIGHT_CLAMD to clamd's socket or host:port."
    if state == "unavailable":
        return "missing", "clamd does not answer, so no upload can be completed. Start it, or check PREFLIGHT_CLAMD."
    if not admits_its_limits(settings.clamd or ""):
        return "warning", "clamd passes what it has not read, so files over 25 MB are refused. Set AlertExceedsMax yes."
    return "ok", "clamd answers."
