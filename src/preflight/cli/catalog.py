"""`preflight profiles` and `preflight rules`."""

from typing import Literal

import click

from preflight.cli.terminal import UsageError


@click.command()
def profiles() -> None:
    """List the profiles."""
    from preflight.platform.settings import Settings
    from preflight.policy.registry import catalog_of

    for profile in catalog_of(Settings()).selectable():
        click.echo(f"{profile.id:<26} {' '.join(profile.asset_types):<18} {profile.title}")


@click.command()
@click.argument("prefix", default="")
@click.option("--format", type=click.Choice(["text", "markdown"]), default="text")
def rules(prefix: str, format: Literal["text", "markdown"]) -> None:
    """List the rules, or explain one. PREFIX is a rule's id, or its beginning, such as pdf."""
    from preflight.engines.registry import all_rules

    known = all_rules()
    chosen = [known[rule_id] for rule_id in sorted(known) if rule_id.startswith(prefix)]
    if not chosen:
        raise UsageError(f"No rule's id starts with {prefix!r}. They start with pdf, docx, pptx, xlsx or web.")
    if format == "markdown":
        from preflight.cli.rule_reference import rule_reference

        click.echo(rule_reference(chosen), nl=False)
    elif rule := known.get(prefix):
        click.echo(f"{rule.id}: {rule.title}\n{rule.severity}, {rule.automation}\n{rule.description}".rstrip())
        click.echo("\n  - ".join([f"Fix: {rule.repair.summary}", *rule.repair.steps]))
        for each in rule.parameters:
            click.echo(f"Parameter {each.name} ({each.type}, default {each.default}): {each.description}")
    else:
        for rule in chosen:
            click.echo(f"{rule.id:<38} {rule.severity:<9} {rule.automation:<10} {rule.title}")
