"""Tasks, and the Dask graphs that they make."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from uuid import uuid4

from dask.highlevelgraph import HighLevelGraph, MaterializedLayer
from dask.task_spec import List, Task, TaskRef

from stylodist.engine.keys import content_key

GPU = "GPU"  # The resource that a worker with a card declares.


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    key: str
    call: Callable[..., Any]
    inputs: tuple["Node | list[Node]", ...]
    on_gpu: bool


def task(
    function: Callable[..., Any], *inputs: Node | list[Node], on_gpu: bool = False, **constants: Any
) -> Node:
    """`function(*results of the inputs, **constants)`, keyed by all of that.

    Equal tasks are therefore computed once. Dask never looks inside the constants.
    """
    input_keys = [[n.key for n in x] if isinstance(x, list) else x.key for x in inputs]
    key = f"{function.__name__.strip('_')}-{content_key(function, input_keys, on_gpu, constants)}"
    return Node(key, partial(function, **constants), inputs, on_gpu)


def unrepeatable(node: Node) -> Node:
    """The task under a key of its own, for one that reads something which its key cannot cover.

    No result that depends on it is then taken from an earlier job.
    """
    return replace(node, key=f"{node.key}{uuid4().hex}")


def tasks_of(
    nodes: Iterable[Node], held: Mapping[str, Any], around: Callable[..., Any] | None = None
) -> tuple[dict[Any, Any], set[str]]:
    """All that the nodes need, down to the results already held; and which tasks need a card.

    With `around`, a task is `around(call, *inputs)`.
    """
    tasks: dict[Any, Any] = {}
    on_gpu = set()
    waiting = list(nodes)

    def refer(node: Node) -> TaskRef:
        waiting.append(node)
        return TaskRef(node.key)

    while waiting:
        node = waiting.pop()
        if node.key in held:
            tasks[node.key] = held[node.key]
        elif node.key not in tasks:
            inputs = [
                List(*map(refer, x)) if isinstance(x, list) else refer(x) for x in node.inputs
            ]
            call = partial(around, node.call) if around else node.call
            tasks[node.key] = Task(node.key, call, *inputs)
            if node.on_gpu:
                on_gpu.add(node.key)
    return tasks, on_gpu


def layered(name: str, tasks: Mapping[Any, Any], on_gpu: set[str]) -> HighLevelGraph:
    """A graph that tells a cluster's scheduler which tasks need a card."""
    needs = {"resources": lambda key: {GPU: 1} if key in on_gpu else {}} if on_gpu else None
    return HighLevelGraph({name: MaterializedLayer(tasks, annotations=needs)}, {name: set()})
