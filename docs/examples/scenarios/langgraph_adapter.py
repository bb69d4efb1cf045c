"""Lets test-agent talk to a compiled LangGraph graph: python langgraph_adapter.py MODULE NAME"""

import importlib
import json
import sys
from typing import Any

replies, sys.stdout = sys.stdout, sys.stderr  # whatever the agent prints is a log, not a reply
graph = getattr(importlib.import_module(sys.argv[1]), sys.argv[2])
messages: list[Any] = []
for line in sys.stdin:
    seen = len(messages)
    messages = graph.invoke({"messages": [*messages, ("user", json.loads(line)["input"])]})["messages"]
    calls = [call for message in messages[seen:] for call in getattr(message, "tool_calls", [])]
    tool_calls = [{"name": call["name"], "arguments": call["args"]} for call in calls]
    print(json.dumps({"response": messages[-1].text, "tool_calls": tool_calls}), file=replies, flush=True)
