"""Rewrites a run's graph so that it stands without its training images, and serves others."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from vocrec.store.nodes import (
    Fit,
    Given,
    ImageNode,
    Images,
    Node,
    Run,
    SetNode,
    Wired,
    defining,
    wired,
)


def detached[Root: Wired](root: Root, run: Run) -> Root:
    """With each fit replaced by its value, and no images."""

    def valued(node: Node[Any]) -> Node[Any] | None:
        return Given(node.name, run.value(node)) if isinstance(node, Fit) else None

    return rewritten(root, (), valued)


def applied[Root: Wired](root: Root, images: Images) -> Root:
    """A detached graph, for these images. Its per-image nodes stay the very same."""
    return rewritten(root, images, lambda node: None if isinstance(node, SetNode) else node)


def for_other[Root: Wired](root: Root, images: Images) -> Root:
    """The same graph for other images. Its fits stay the very same."""

    def successor(node: Node[Any]) -> Node[Any] | None:
        if isinstance(node, ImageNode):
            return node.for_other(images)
        return node if isinstance(node, Fit) else None

    return rewritten(root, images, successor)


def in_order(root: Wired) -> list[Node[Any]]:
    """Every node once, each after its inputs."""
    found: dict[Node[Any], None] = {}

    def visit(nodes: list[Node[Any]]) -> None:
        for node in nodes:
            if node not in found:
                visit(node.inputs)
                found[node] = None

    visit([root] if isinstance(root, Node) else root.inputs)
    return list(found)


def per_image_inputs(root: Node[Any]) -> list[ImageNode[Any]]:
    """The per-image nodes whose values some node other than a fit needs for a whole set."""
    if isinstance(root, ImageNode):
        return [root]
    inputs = [] if isinstance(root, Fit) else root.inputs
    return list(dict.fromkeys(node for each in inputs for node in per_image_inputs(each)))


def rewritten[Root: Wired](
    root: Root, images: Images, swap: Callable[[Node[Any]], Node[Any] | None]
) -> Root:
    """For these images, and with any node that `swap` gives in place of another.

    A part that neither concerns stays the very same.
    """

    @cache  # a node that was shared stays shared
    def rewrite(part: Wired) -> Any:
        if isinstance(part, Node) and (swapped := swap(part)):
            return swapped
        changes: dict[str, Any] = {"images": images} if isinstance(part, SetNode) else {}
        for name, value in defining(part).items():
            if (held := tuple(map(rewrite, wired(value)))) != wired(value):
                changes[name] = held if isinstance(value, tuple) else held[0]
        return replace(part, **changes) if changes else part

    return rewrite(root)
