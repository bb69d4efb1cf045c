"""A real LangGraph agent with a scripted model. Asked for a refund, it goes back and forth between two tools."""

from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


@tool
def query_order(order_id: str) -> str:
    """Looks up an order."""
    print("looking up", order_id)
    return "paid"


@tool
def check_policy(order_id: str) -> str:
    """Says whether an order can be refunded."""
    return f"look up {order_id} first"


def calling(name: str, call_id: str) -> AIMessage:
    return AIMessage("", tool_calls=[{"name": name, "args": {"order_id": "12345"}, "id": call_id}])


script = [calling("query_order", "0"), AIMessage("订单状态：已支付")]
script += [calling(name, str(number)) for number, name in enumerate(["check_policy", "query_order"] * 2, 1)]
model = GenericFakeChatModel(messages=iter([*script, AIMessage("退款处理中")]))


def think(state: MessagesState) -> dict[str, list[BaseMessage]]:
    return {"messages": [model.invoke(state["messages"])]}


builder = StateGraph(MessagesState)
builder.add_node("think", think)
builder.add_node("tools", ToolNode([query_order, check_policy]))
builder.add_edge(START, "think")
builder.add_conditional_edges("think", tools_condition)
builder.add_edge("tools", "think")
graph = builder.compile()
