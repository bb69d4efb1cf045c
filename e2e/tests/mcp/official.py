"""Drives `test-agent mcp` with the official client, and prints what it saw as JSON."""

import json
import sys
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

READ = "steps: [{request: GET /notes/7, expect: ['$.price == PRICE']}]"


async def cancel_while_polling(client: Client, case: str) -> Any:
    """Gives the run as `show_run` has it once the clean-up is on its record."""
    with anyio.CancelScope() as call:

        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            if message and "$.done" in message:
                call.cancel()

        await client.call_tool("run_case", {"case": case}, progress_callback=on_progress)
    while True:
        run = (await client.call_tool("show_run", {})).structured_content
        if any(step.get("role") == "cleanup" for step in run.get("steps", [])):
            return run
        await anyio.sleep(0.05)


async def main(binary: str, mode: str, endless: str) -> None:
    seen: dict[str, Any] = {}
    with anyio.fail_after(120):
        async with Client(StdioServerParameters(command=binary, args=["mcp"]), mode=mode) as client:
            seen["version"] = client.protocol_version
            seen["tools"] = [tool.name for tool in (await client.list_tools()).tools]
            for name, price in [("passing", "1.5"), ("failing", "2.5")]:
                result = await client.call_tool("run_case", {"case": READ.replace("PRICE", price)})
                seen[name] = result.structured_content
            write = await client.call_tool("run_case", {"case": endless})
            seen["write"], seen["write_is_error"] = write.structured_content, write.is_error
        writing = StdioServerParameters(command=binary, args=["mcp", "--allow-writes"])
        async with Client(writing, mode=mode) as client:
            seen["cancelled"] = await cancel_while_polling(client, endless)
    print(json.dumps(seen))


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
