"""The documents of a page, each with our checker started in an isolated world."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from preflight.engines.web import scripts
from preflight.engines.web.devtools import Json, ProtocolError
from preflight.engines.web.tab import Tab


class Frame:
    """`owner` is the reference, in the parent, of the element that holds this frame."""

    def __init__(self, tab: Tab, frame_id: str, parent: "Frame | None" = None, owner: int | None = None) -> None:
        self.tab = tab
        self.parent = parent
        self.owner = owner
        self.children: dict[int, Frame | None] = {}
        world = tab.call("Page.createIsolatedWorld", frameId=frame_id, worldName=scripts.WORLD)
        self._context_id = world["executionContextId"]
        if self._evaluate("typeof startPreflight")["value"] != "function":
            self._evaluate(scripts.checker())
        self._evaluate("globalThis.preflight?.prepare || startPreflight()")
        self._open_closed_roots()
        self.facts: Json = {}

    def run(self, function: str, *arguments: object) -> Any:
        """Calls a function of `preflight` in the page, and gives its result."""
        call = f"preflight.answer(() => preflight.{function}(...{json.dumps(arguments)}))"
        return json.loads(self._evaluate(call)["value"])

    def object_id(self, expression: str) -> str:
        return str(self._evaluate(expression)["objectId"])

    def adopt(self, backend_node_id: int, function: str) -> Any:
        """Calls a function of `preflight` with a node that DevTools found."""
        node = self.tab.call("DOM.resolveNode", backendNodeId=backend_node_id, executionContextId=self._context_id)
        return self.tab.call(
            "Runtime.callFunctionOn",
            objectId=node["object"]["objectId"],
            functionDeclaration=f"function () {{ return preflight.{function}(this); }}",
            returnByValue=True,
        )["result"].get("value")

    @cached_property
    def page_document(self) -> str:
        """The document, as an object of the world where the page's scripts run."""
        document = self.tab.call("DOM.describeNode", objectId=self.object_id("document"))["node"]
        return str(self.tab.call("DOM.resolveNode", backendNodeId=document["backendNodeId"])["object"]["objectId"])

    def in_page_world(self, expression: str) -> Any:
        """The page's scripts can tamper with it, so its result is only a hint."""
        return self.tab.call(
            "Runtime.callFunctionOn",
            objectId=self.page_document,
            functionDeclaration=f"() => {{ return {expression} }}",
            returnByValue=True,
        )["result"].get("value")

    def note(self, name: str) -> bool:
        return self.page_note(name) is True

    def page_note(self, name: str) -> object:
        """What hooks.js has noted under this name."""
        return self.in_page_world(f"globalThis[Symbol.for('preflight')].{name}")

    def child(self, owner: int) -> "Frame | None":
        """None where the browser does not let us in."""
        try:
            node = self.tab.call("DOM.describeNode", objectId=self.object_id(f"preflight.element({owner})"))["node"]
            return Frame(self.tab, node["frameId"], self, owner)
        except (ProtocolError, KeyError):
            return None

    def drop_dead_frames(self) -> bool:
        """Forgets the frames in this one whose documents are gone. False if there are none."""
        dropped = False
        for owner, child in self.children.items():
            try:
                dropped |= child is not None and bool(child.object_id("document")) and child.drop_dead_frames()
            except ProtocolError:
                self.children[owner], dropped = None, True
        return dropped

    def offset(self) -> tuple[float, float]:
        """Where this frame's viewport lies in the top one."""
        if not self.parent:
            return 0, 0
        (left, top), (x, y) = self.parent.offset(), self.parent.run("layout.contentOrigin", self.owner)
        return left + x, top + y

    def walk(self) -> Iterator["Frame"]:
        yield self
        for child in self.children.values():
            if child:
                yield from child.walk()

    def _evaluate(self, expression: str) -> Json:
        reply = self.tab.call("Runtime.evaluate", expression=expression, contextId=self._context_id, awaitPromise=True)
        if problem := reply.get("exceptionDetails"):
            raise ProtocolError(problem.get("exception", {}).get("description", problem["text"]))
        result: Json = reply["result"]
        return result

    def _open_closed_roots(self) -> None:
        document = self.object_id("document")
        # Serializing costs a tenth of what listing the nodes does, and few pages have a closed root.
        markup = self.tab.call("DOM.getOuterHTML", objectId=document, includeShadowDOM=True)["outerHTML"]
        if 'shadowrootmode="closed"' not in markup:
            return
        pending = [self.tab.call("DOM.describeNode", objectId=document, depth=0)["node"]]
        while pending:
            node = pending.pop()
            if node.get("shadowRootType") == "closed":
                self.adopt(node["backendNodeId"], "prepare.openRoot")
            if node.get("childNodeCount") and "children" not in node:
                # In slices, because the protocol cannot carry a deeply nested reply.
                node = self.tab.call("DOM.describeNode", backendNodeId=node["backendNodeId"], depth=40, pierce=True)
                node = node["node"]
            roots = [root for root in node.get("shadowRoots", []) if root["shadowRootType"] != "user-agent"]
            pending += node.get("children", []) + roots
