"""Opens a page's menus, dialogs, tabs and disclosures one by one, sends its forms empty, and checks what shows."""

from collections.abc import Callable

from preflight.engines.contract import Check, EngineRequest, EngineResult
from preflight.engines.web.catalog.states import RULE_IDS
from preflight.engines.web.devtools import Overdue, ProtocolError
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.options import Limits
from preflight.engines.web.states.checking import State
from preflight.engines.web.states.explorer import Exploration, Explorer
from preflight.engines.web.states.openers import lift_walls, try_all

# A dialog that a menu's item opens is two deep.
_MAX_DEPTH = 2


def explore(
    load: PageLoad, request: EngineRequest, limits: Limits, tried: set[str], allows: Callable[[str], bool]
) -> Exploration:
    """The tab is cut off from the network for good. `allows` tells which further addresses may be read."""
    explorer = Explorer(load, request, limits, tried, allows)
    try:
        lift_walls(explorer)
        try_all(explorer, _MAX_DEPTH)
    except (Overdue, ProtocolError) as error:
        broke = EngineResult(checks=dict.fromkeys(request.rule_ids.intersection(RULE_IDS), Check.crashed(error)))
        explorer.found.states.append(State("", broke))
    finally:
        explorer.reads.close()
    return explorer.found
