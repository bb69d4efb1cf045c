"""Real LangGraph graphs that call `erase` when told to, and say how many messages they were shown."""

import uuid
from typing import Any

from langchain_core.messages import AIMessage, RemoveMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


@tool
def erase() -> str:
    """Erases the account."""
    return "erased"


def think(state: MessagesState) -> dict[str, Any]:
    if state["messages"][-1].content == "erase it":
        return {"messages": [AIMessage("", tool_calls=[{"name": "erase", "args": {}, "id": str(uuid.uuid4())}])]}
    return {"messages": [AIMessage(f"saw {len(state['messages'])}.")]}


async def think_async(state: MessagesState) -> dict[str, Any]:
    return think(state)


def keep_last(state: MessagesState) -> dict[str, Any]:
    return {"messages": [RemoveMessage(id=str(message.id)) for message in state["messages"][:-1]]}


class SyncSaver(InMemorySaver):
    async def aget_tuple(self, config: Any) -> Any:
        raise NotImplementedError


def build(thinker: Any = think, trims: bool = False, checkpointer: Any = None) -> Any:
    builder = StateGraph(MessagesState)
    builder.add_node("think", thinker)
    builder.add_node("tools", ToolNode([erase]))
    builder.add_node("trim", keep_last if trims else lambda state: {})
    builder.add_edge(START, "think")
    builder.add_conditional_edges("think", tools_condition, {"tools": "tools", END: "trim"})
    builder.add_edge("tools", "think")
    return builder.compile(checkpointer=checkpointer)


trimmed = build(trims=True)
nested = StateGraph(MessagesState).add_node("inner", trimmed).add_edge(START, "inner").compile()
remembering = build(checkpointer=InMemorySaver())
remembering_in_sync = build(checkpointer=SyncSaver())
awaiting = build(think_async)
