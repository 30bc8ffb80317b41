"""Which events a document's scripts listen for. Only DevTools can tell, and no script can hide them from it."""

from collections import defaultdict

from preflight.engines.web.devtools import ProtocolError
from preflight.engines.web.frames import Frame

KEYS = ("keydown", "keyup", "keypress")
FOCUS = ("focus", "blur", "focusin", "focusout")
MAX_ELEMENTS = 500
_WHOLE_PAGE = -1


class Listeners:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._nodes: dict[str, list[int]] = defaultdict(list)
        self._refs: dict[int, int | None] = {}
        call = frame.tab.call
        window = call("Runtime.callFunctionOn", objectId=frame.page_document, functionDeclaration="() => window")
        on_window = call("DOMDebugger.getEventListeners", objectId=window["result"]["objectId"])["listeners"]
        self._on_window = {listener["type"] for listener in on_window}
        found = call("DOMDebugger.getEventListeners", objectId=frame.page_document, depth=-1, pierce=True)
        for listener in found["listeners"]:
            self._nodes[listener["type"]].append(listener["backendNodeId"])

    def anywhere(self, *types: str) -> bool:
        return any(kind in self._on_window or self._nodes[kind] for kind in types)

    def on_page(self, *types: str) -> bool:
        """On the window, the document or the body, where every such event arrives."""
        return not self._on_window.isdisjoint(types) or _WHOLE_PAGE in self._resolve(types)

    def elements(self, *types: str) -> list[int]:
        """References to the first MAX_ELEMENTS elements of this document that listen for any of the types."""
        return [ref for ref in self._resolve(types) if ref is not None and ref != _WHOLE_PAGE]

    def count(self, *types: str) -> int:
        return len({node for kind in types for node in self._nodes[kind]})

    def _resolve(self, types: tuple[str, ...]) -> list[int | None]:
        nodes = list(dict.fromkeys(node for kind in types for node in self._nodes[kind]))[:MAX_ELEMENTS]
        for node in nodes:
            if node not in self._refs:
                try:
                    self._refs[node] = self._frame.adopt(node, "keyboard.refOfListener")
                except ProtocolError:  # it is gone, or belongs to a frame of another origin
                    self._refs[node] = None
        return [self._refs[node] for node in nodes]
