"""Lets test-agent talk to a compiled LangGraph graph: python langgraph_adapter.py MODULE NAME"""

import asyncio
import importlib
import json
import sys
import uuid
from typing import Any

replies, sys.stdout = sys.stdout, sys.stderr  # whatever the agent prints is a log, not a reply
graph = getattr(importlib.import_module(sys.argv[1]), sys.argv[2])
config = {"configurable": {"thread_id": str(uuid.uuid4())}}


async def states(messages: list[Any]) -> list[Any]:
    """The state after each step, in subgraphs too, since a later step may trim a tool call away."""
    run = {"input": {"messages": messages}, "config": config, "stream_mode": "values", "subgraphs": True}
    try:
        if graph.checkpointer:
            await graph.aget_state(config)
    except NotImplementedError:  # a checkpointer such as SqliteSaver has no async side
        return list(graph.stream(**run))
    return [state async for state in graph.astream(**run)]


async def main() -> None:
    history: list[Any] = []
    seen: set[tuple[Any, ...]] = set()
    while line := await asyncio.to_thread(sys.stdin.readline):
        said = ("user", json.loads(line)["input"])
        calls = []
        for subgraph, state in await states([said] if graph.checkpointer else [*history, said]):
            messages = state.get("messages", []) if isinstance(state, dict) else []
            history = history if subgraph else messages or history
            for message in messages:
                for place, call in enumerate(getattr(message, "tool_calls", [])):
                    if (key := (message.id, place, call["id"], call["name"])) not in seen:
                        seen.add(key)
                        calls.append({"name": call["name"], "arguments": call["args"]})
        print(json.dumps({"response": history[-1].text, "tool_calls": calls}), file=replies, flush=True)


asyncio.run(main())
