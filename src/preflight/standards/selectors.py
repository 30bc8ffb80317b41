"""How a person names a profile. The command loads this as it starts, so it imports nothing."""

DEFAULT_PROFILE = "wcag-2.2-aa@latest"


def with_version(name: str) -> str:
    return name if "@" in name else f"{name}@latest"
