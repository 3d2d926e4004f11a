import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

# These libraries would otherwise look for updates and prices on the network.
os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LANGSMITH_TRACING"] = "false"


def body(path, text, is_cut, tool):
    """A response in the format of the API that `path` belongs to."""
    if path.endswith("/messages"):
        block = {"type": "text", "text": text}
        if tool:
            block = {"type": "tool_use", "id": "t1", "name": tool, "input": json.loads(text)}
        stop = "max_tokens" if is_cut else "tool_use" if tool else "end_turn"
        head = {"id": "m", "type": "message", "role": "assistant", "model": "m"}
        usage = {"input_tokens": 1, "output_tokens": 1}
        return {**head, "content": [block], "stop_reason": stop, "usage": usage}
    if path.endswith("/responses"):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        item = {"type": "message", "id": "m", "role": "assistant", "content": content}
        if tool:
            item = {"type": "function_call", "call_id": "t1", "name": tool, "arguments": text}
        status = {"status": "completed"}
        if is_cut:
            status = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        return {"id": "r", "object": "response", "model": "m", "output": [item], **status}
    message = {"role": "assistant", "content": text}
    if tool:
        call = {"id": "t1", "type": "function", "function": {"name": tool, "arguments": text}}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
    finish = "length" if is_cut else "tool_calls" if tool else "stop"
    return {
        "id": "c",
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }


class Model(ThreadingHTTPServer):
    """A model on a loopback port, which says what the test has put in its mouth."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = [], []

    def says(self, text, is_cut=False, tool=None):
        self.script.append((text, is_cut, tool))
        return self


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(
            json.loads(self.rfile.read(int(self.headers["content-length"])))
        )
        status, answer = 400, {"error": {"message": "the script is spent"}}
        if self.server.script:
            status, answer = 200, body(self.path.partition("?")[0], *self.server.script.pop(0))
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with Model() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
