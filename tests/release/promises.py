"""What this code offers to programs, in a form that can be compared with a release."""

import inspect
import json
import tempfile
from contextlib import closing
from dataclasses import fields, is_dataclass
from pathlib import Path

from preflight import client
from preflight.api.app import create_app
from preflight.api.reference import build_openapi
from preflight.cli.commands import app
from preflight.engines.registry import all_rules
from preflight.platform.runtime import Runtime
from preflight.platform.settings import Settings
from preflight.service.handlers import HANDLERS
from tests.conftest import ROOT
from tests.harness.processes import preflight

FROZEN, EXAMPLES = Path(__file__).parent, ROOT / "examples"
RELEASES = ("1.0.0b1", "1.1.0b1", "1.2.0b1")
_UPPER = ("maximum", "maxLength", "maxItems", "maxProperties")
_LOWER = ("minimum", "minLength", "minItems")


def frozen(name):
    return json.loads((FROZEN / name).read_text())


def openapi():
    with tempfile.TemporaryDirectory() as folder, closing(Runtime(Settings(data_dir=Path(folder)))) as runtime:
        return json.loads(json.dumps(build_openapi(create_app(runtime))))


def names():
    found = [*_commands("preflight", app), *_python_names()]
    found += [f"setting {each.name}" for each in fields(Settings)]
    found += [f"job {name} on {handler.job.queue}" for name, handler in HANDLERS.items()]
    for rule in all_rules().values():
        found += [f"rule {rule.id}", *(f"rule {rule.id} {each.name}" for each in rule.parameters)]
    return sorted(found)


def fingerprints(profile):
    files = [file for each in ("faulty.*", "town/*/*.pptx", "town/*/*.xlsx") for file in sorted(EXAMPLES.glob(each))]
    done = preflight("scan", *files, "--profile", profile, "--format", "json")
    reports = map(json.loads, done.stdout.splitlines())
    return sorted(
        f"{each['scan']['asset_key']} {one['rule_id']} {one['fingerprint']}"
        for each in reports
        for one in each["findings"]
    )


def _commands(path, command):
    yield path
    yield from (f"{path} {flag}" for each in command.params for flag in each.opts if flag.startswith("-"))
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{path} {name}", inner)


def _python_names():
    for name in client.__all__:
        value = getattr(client, name)
        yield f"python {name}"
        if is_dataclass(value):
            yield from (f"python {name}.{each.name}" for each in fields(value))
        members = {
            f"{name}.{key}": each for key, each in inspect.getmembers(value) if key == "__init__" or key[0] != "_"
        }
        for label, function in (members if value is client.Client else {name: value}).items():
            if inspect.isfunction(function):
                yield f"python {label}"
                yield from (f"python {label}({parameter})" for parameter in inspect.signature(function).parameters)


def breaking_changes(old, new):
    """What a program written against the OpenAPI document `old` could no longer do with `new`."""

    def resolved(document, schema):
        return document["components"]["schemas"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema

    def choices(document, schema):
        schema = resolved(document, schema)
        return [resolved(document, each) for each in schema.get("anyOf") or schema.get("oneOf") or [schema]]

    def compare(place, was, now, sent):
        # All that could be sent must still be taken. All that is received must be what was promised.
        pairs = [[(a, b) for b in choices(new, now)] for a in choices(old, was)]
        for options in pairs if sent else zip(*pairs, strict=True):
            yield from min(
                (list(compare_one(place, a, b, sent)) for a, b in options),
                key=lambda found: (f"{place}: type" in found, len(found)),
            )

    def compare_one(place, was, now, sent):
        if any(was.get(key) != now.get(key) for key in ("type", "const")):
            yield f"{place}: type"
            return
        if set(was.get("enum", ())) - set(now.get("enum", was.get("enum", ()))):
            yield f"{place}: a value is gone"
        required_before, required_now = (set(each.get("required", ())) for each in (was, now))
        yield from (
            f"{place}.{name}: required"
            for name in (required_now - required_before if sent else required_before - required_now)
        )
        if sent:
            yield from (f"{place}: {key}" for key in _UPPER if now.get(key, float("inf")) < was.get(key, float("inf")))
            yield from (
                f"{place}: {key}" for key in _LOWER if now.get(key, float("-inf")) > was.get(key, float("-inf"))
            )
            yield from [f"{place}: pattern"] * (now.get("pattern") not in (None, was.get("pattern")))
        for name, inner in was.get("properties", {}).items():
            after = now.get("properties", {}).get(name)
            yield from [f"{place}.{name}: gone"] if after is None else compare(f"{place}.{name}", inner, after, sent)
        for key in ("items", "additionalProperties"):
            if isinstance(was.get(key), dict) and isinstance(now.get(key), dict):
                yield from compare(f"{place}[]", was[key], now[key], sent)

    def contents(place, was, now, sent):
        for media_type, body in was.get("content", {}).items():
            after = now.get("content", {}).get(media_type)
            yield from (
                [f"{place}: {media_type}"]
                if after is None
                else compare(place, body.get("schema", {}), after.get("schema", {}), sent)
            )

    def parameters(operation):
        given = operation.get("parameters", ())
        return {
            "properties": {each["name"]: each["schema"] for each in given},
            "required": [each["name"] for each in given if each.get("required")],
        }

    for path, operations in old["paths"].items():
        for method, was in operations.items():
            place, now = f"{method.upper()} {path}", new["paths"].get(path, {}).get(method)
            if now is None:
                yield f"{place}: gone"
                continue
            yield from compare(place, parameters(was), parameters(now), True)
            yield from contents(place, was.get("requestBody", {}), now.get("requestBody", {}), True)
            for status, response in was["responses"].items():
                after = now["responses"].get(status)
                yield from (
                    [f"{place} {status}: gone"]
                    if after is None
                    else contents(f"{place} {status}", response, after, False)
                )
