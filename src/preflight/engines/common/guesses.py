"""What a scan says of a fix's guesses and doubts under a profile that has no rule for them."""

from preflight.engines.contract import EngineRequest, Limitation

UNCONFIRMED = Limitation(
    "guesses_not_checked",
    "`preflight fix` made guesses in this file that nobody has confirmed, and this scan has no rule for them. "
    "Confirm them, or scan with the latest version of a standard's profile.",
    incomplete=True,
)
UNSETTLED = "doubts_not_checked"
_MOST_PAGES = 20


def unchecked_guesses(request: EngineRequest, engine: str, guesses: object) -> list[Limitation]:
    return [UNCONFIRMED] if guesses and f"{engine}.inferred-changes" not in request.rule_ids else []


def unchecked_doubts(pages: set[int]) -> Limitation:
    listed = ", ".join(map(str, sorted(pages)[:_MOST_PAGES])) + " and others" * (len(pages) > _MOST_PAGES)
    message = (
        f"`preflight fix` doubted how this file reads on page{'s' * (len(pages) > 1)} {listed}, and nobody has found "
        "it right. This scan has no rule for that. Answer the questions, or scan with the latest version of a "
        "standard's profile."
    )
    return Limitation(UNSETTLED, message, incomplete=True)
