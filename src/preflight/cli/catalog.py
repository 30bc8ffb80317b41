"""`preflight profiles` and `preflight rules`."""

from typing import Annotated, Literal

import typer

from preflight.cli.terminal import UsageError


def profiles() -> None:
    """List the profiles."""
    from preflight.platform.settings import load_settings
    from preflight.policy.registry import catalog_of

    for profile in catalog_of(load_settings()).selectable():
        typer.echo(f"{profile.id:<26} {' '.join(profile.asset_types):<18} {profile.title}")


def rules(
    prefix: Annotated[str, typer.Argument(help="A rule's id, or its beginning, such as pdf.")] = "",
    format: Annotated[Literal["text", "markdown"], typer.Option()] = "text",
) -> None:
    """List the rules, or explain one."""
    from preflight.engines.registry import all_rules

    known = all_rules()
    chosen = [known[rule_id] for rule_id in sorted(known) if rule_id.startswith(prefix)]
    if not chosen:
        raise UsageError(f"No rule's id starts with {prefix!r}. They start with pdf, docx or web.")
    if format == "markdown":
        from preflight.cli.rule_reference import rule_reference

        typer.echo(rule_reference(chosen), nl=False)
    elif rule := known.get(prefix):
        typer.echo(f"{rule.id}: {rule.title}\n{rule.severity}, {rule.automation}\n{rule.description}".rstrip())
        typer.echo("\n  - ".join([f"Fix: {rule.repair.summary}", *rule.repair.steps]))
        for each in rule.parameters:
            typer.echo(f"Parameter {each.name} ({each.type}, default {each.default}): {each.description}")
    else:
        for rule in chosen:
            typer.echo(f"{rule.id:<38} {rule.severity:<9} {rule.automation:<10} {rule.title}")
