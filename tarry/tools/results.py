"""Reads what an MCP server lists and returns into Tarry's own types."""

import binascii
import mimetypes
import re
from base64 import b64decode
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import mcp_types as mcp
from mcp.client import MCPMessage, SendNext
from pydantic_core import to_json

from tarry.domain.connectors import ToolInfo
from tarry.domain.tool_results import File, ToolOutput
from tarry.tools.scrubbing import Scrubber

_KNOWN_BLOCKS = ("text", "image", "audio", "resource", "resource_link")
_JSON_START = re.compile(r"\s*[{\[]")
# Each is read by a process of its own.
MAX_FILES = 50


async def name_unknown_blocks(message: MCPMessage[Any], send: SendNext) -> dict[str, Any]:
    """Client middleware. The SDK would refuse a whole result for one block of an unknown type."""
    result = await send(message)
    if message.method == "tools/call" and isinstance(blocks := result.get("content"), list):
        for index, block in enumerate(blocks):
            if isinstance(block, dict) and (kind := block.get("type")) not in _KNOWN_BLOCKS:
                blocks[index] = {"type": "text", "text": f"[Content of type {kind}, which Tarry cannot read]"}
    return result


def tool_info(tool: mcp.Tool, scrub: Scrubber) -> ToolInfo:
    hints = tool.annotations or mcp.ToolAnnotations()
    named = {key: scrub.text(value) for key, value in (tool.meta or {}).items() if isinstance(value, str)}
    words = tool.name.replace("_", " ").replace("-", " ").strip()
    return ToolInfo(
        name=scrub.text(tool.name),
        title=scrub.text(tool.title or hints.title or words[:1].upper() + words[1:]),
        description=scrub.text(tool.description or ""),
        input_schema=scrub.json(tool.input_schema),
        risk="read" if hints.read_only_hint else "destructive" if hints.destructive_hint else "write",
        idempotent=bool(hints.idempotent_hint),
        preview=named.get("tarry/preview"),
        right=named.get("tarry/right"),
    )


def rough_size(result: mcp.CallToolResult) -> int:
    """The characters in a result's blocks, counted without copying them."""
    parts = (block.resource if isinstance(block, mcp.EmbeddedResource) else block for block in result.content)
    return sum(len(getattr(part, field, "")) for part in parts for field in ("text", "data", "blob"))


def too_large(max_bytes: int) -> ToolOutput:
    return ToolOutput(
        f"The tool ran, but its result is over the limit of {max_bytes:,} bytes (TARRY_MAX_RESULT_BYTES). "
        "Ask it for less.",
        is_error=True,
    )


def tool_output(result: mcp.CallToolResult, scrub: Scrubber, max_bytes: int) -> ToolOutput:
    lines: list[str] = []
    files: list[File] = []
    names: dict[str, str] = {}

    def attach(name: str, media_type: str | None, encoded: str) -> None:
        media_type = scrub.text(media_type or "application/octet-stream")
        name = scrub.text(name) or f"file-{len(files) + 1}{mimetypes.guess_extension(media_type) or ''}"
        if encoded:
            names[encoded] = name
        try:
            files.append(File(name, media_type, scrub.data(b64decode(encoded))))
        except binascii.Error, ValueError:
            lines.append(f"[{name} ({media_type}) could not be read: it is not valid base64]")

    for block in result.content:
        match block:
            case mcp.TextContent():
                lines.append(block.text)
            case mcp.ImageContent() | mcp.AudioContent():
                attach("", block.mime_type, block.data)
            case mcp.ResourceLink():
                lines.append(
                    f"[Link to {block.title or block.name}: {block.uri}] {block.description or ''}".strip()
                )
            case mcp.EmbeddedResource(resource=mcp.TextResourceContents() as resource):
                lines.append(f"[Resource {resource.uri}]\n{resource.text}")
            case mcp.EmbeddedResource(resource=mcp.BlobResourceContents() as resource):
                attach(unquote(PurePosixPath(resource.uri).name), resource.mime_type, resource.blob)

    if len(files) > MAX_FILES:
        lines.append(f"[Only the first {MAX_FILES} of its {len(files):,} files are kept. Ask it for fewer.]")
        del files[MAX_FILES:]
    structured = scrub.json(_naming(result.structured_content, names) if names else result.structured_content)
    as_json = b"" if structured is None else to_json(structured)
    if as_json and not _is_in_text(structured, result):
        lines.insert(0, as_json.decode())
    text = scrub.text("\n".join(lines))
    if max(len(text.encode()) + sum(len(file.data) for file in files), len(as_json)) > max_bytes:
        return too_large(max_bytes)
    if not (text or files):
        text = "The tool failed and gave no reason." if result.is_error else "The tool returned nothing."
    return ToolOutput(text, result.is_error, structured, files)


def _naming(value: Any, names: dict[str, str]) -> Any:
    """Structured content may repeat a block's base64, which would only fill a model's context."""
    if isinstance(value, dict):
        return {key: _naming(each, names) for key, each in value.items()}
    if isinstance(value, list):
        return [_naming(each, names) for each in value]
    return f"[The file {names[value]}]" if isinstance(value, str) and value in names else value


def _is_in_text(structured: Any, result: mcp.CallToolResult) -> bool:
    """Most servers repeat structured content as JSON text. Some only sum it up in a sentence."""
    texts = [block.text for block in result.content if isinstance(block, mcp.TextContent) and block.text]
    # A plain value is wrapped in one key, which SDKs call "result", and written as text by itself.
    is_wrapped = isinstance(structured, dict) and (
        structured.keys() <= {"result"} or list(structured.values()) == texts
    )
    return any(is_wrapped or _JSON_START.match(text) for text in texts)
