"""`preflight`, with a web engine that loads nothing and finds 20 faults on every page."""

from contextlib import nullcontext

from preflight.cli.main import main
from preflight.engines.contract import Check, EngineResult, FetchedPage, Location, Observation
from preflight.engines.runner import Engines

RULES = ("web.image-alt", "web.contrast", "web.field-label", "web.link-name")


class WebDouble:
    def session(self, *_, **__):
        return nullcontext(self)

    def scan_url(self, url, request, **_):
        """Three in four belong to the template, and the rest to this page alone."""
        seen = [
            Observation(
                RULES[n % len(RULES)],
                "failed",
                "The element has the kind of fault that this rule looks for.",
                f"template {n}" if n < 15 else f"{url} {n}",
                Location(selector=f"main > div:nth-of-type({n}) > img", snippet=f'<img class="card" src="/{n}.png">'),
            )
            for n in range(20)
        ]
        return EngineResult(seen, dict.fromkeys(request.rule_ids, Check("ran")), fetched=FetchedPage(url, "0" * 64))


if __name__ == "__main__":
    Engines.web = WebDouble()
    main()
