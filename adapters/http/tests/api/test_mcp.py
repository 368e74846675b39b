"""MCP over Streamable HTTP, with the official Python SDK."""

import asyncio
import json

import httpx2
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from serving import MCP, TIMEOUT, settings


def converse(server, *calls):
    """Connects, makes the calls and hangs up. Gives their results."""

    async def talk():
        headers = {"Authorization": f"Bearer {server.token}"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=TIMEOUT, trust_env=False) as http,
            streamable_http_client(
                f"http://127.0.0.1:{server.port}/mcp", http_client=http
            ) as pipes,
            ClientSession(*pipes) as client,
        ):
            await client.initialize()
            return [await client.call_tool(f"glass_{name}", arguments) for name, arguments in calls]

    replies = asyncio.run(asyncio.wait_for(talk(), TIMEOUT))
    envelopes = [json.loads(reply.content[0].text) for reply in replies]
    assert all(envelope["ok"] for envelope in envelopes), replies
    return [envelope["result"] for envelope in envelopes]


def test_a_session_survives_a_reconnect(serve):
    server = serve(MCP)
    started, _ = converse(
        server,
        ("start", {"run": settings(), "session": "kept"}),
        ("set_value", {"target": 'textbox "Name"', "text": "Ada"}),
    )
    _, greeted, picture, stopped = converse(
        server,
        ("click_element", {"target": 'button "Greet"'}),
        ("wait_for_log", {"contains": "hello Ada", "session": "kept"}),
        ("screenshot", {}),
        ("stop", {}),
    )
    assert greeted["matched"] and picture["width"] == started["width"]
    assert stopped == {"ended_by": "close"}
