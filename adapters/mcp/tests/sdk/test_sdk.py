"""Drives glass-mcp with the official MCP Python SDK.

The server is the program in GLASS_MCP_BINARY, or else the debug build.
"""

import asyncio
import base64
import json
import os
from contextlib import asynccontextmanager
from pathlib import Path

import jsonschema
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

ROOT = Path(__file__).resolve().parents[4]
SERVER = os.environ.get("GLASS_MCP_BINARY", str(ROOT / "target/debug/glass-mcp"))
BOARD = ["/usr/bin/python3", "-B", str(ROOT / "tests/apps/board.py")]


@asynccontextmanager
async def connect():
    backend = {name: value for name, value in os.environ.items() if name == "GLASS_BACKEND"}
    server = StdioServerParameters(command=SERVER, env=backend)
    async with asyncio.timeout(90), stdio_client(server) as pipes, ClientSession(*pipes) as client:
        await client.initialize()
        yield client


def wire(model):
    """A message with the protocol's names, which the SDK's versions spell differently."""
    return model.model_dump(by_alias=True)


def result(reply):
    envelope = json.loads(reply.content[0].text)
    assert envelope["ok"] and not wire(reply)["isError"], reply
    return envelope["result"]


def test_every_schema_is_valid():
    async def scenario():
        async with connect() as client:
            return (await client.list_tools()).tools

    tools = asyncio.run(scenario())
    assert "glass_start" in [tool.name for tool in tools]
    for tool in tools:
        jsonschema.Draft202012Validator.check_schema(wire(tool)["inputSchema"])


def test_the_loop(tmp_path):
    async def on_progress(_progress, _total, message):
        if message == "compiling":
            (tmp_path / "go").touch()

    async def scenario():
        async with connect() as client:
            build = "echo compiling; until [ -e go ]; do sleep 0.05; done"
            start = {"run": BOARD, "build": build, "cwd": str(tmp_path)}
            started = await client.call_tool("glass_start", start, progress_callback=on_progress)
            assert result(started)["width"] == 400

            wait = {"contains": "press 1 at 5,6", "cursor": 0, "timeout_ms": 30_000}
            waited, _ = await asyncio.gather(
                client.call_tool("glass_wait_for_log", wait),
                client.call_tool("glass_click", {"x": 5, "y": 6}),
            )
            assert result(waited)["matched"]

            image = (await client.call_tool("glass_screenshot", {})).content[1]
            assert base64.b64decode(image.data).startswith(b"\x89PNG")
            refused = await client.call_tool("glass_click", {"x": 5000, "y": 6})
            assert wire(refused)["isError"]
            assert result(await client.call_tool("glass_stop", {}))["ended_by"] == "close"

    asyncio.run(scenario())
