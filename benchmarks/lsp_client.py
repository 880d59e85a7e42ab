"""An editor's side of the language server protocol, in plain JSON, for the benchmark and the tests."""

import json
import queue
import subprocess
import sys
import threading
from itertools import count

# What current editors can do.
CAPABILITIES = {
    "workspace": {"inlayHint": {"refreshSupport": True}, "workspaceEdit": {"resourceOperations": ["rename"]}},
    "textDocument": {"rename": {"prepareSupport": True}},
}
EVERYTHING = {"start": {"line": 0, "character": 0}, "end": {"line": 1_000_000, "character": 0}}
# Seconds after which the server is taken to hang.
_PATIENCE = 60


class ResponseError(Exception):
    """The server answered with an error; its arguments are the code and the message."""


class Client:
    """Runs `w4fc lsp`. `told` has the server's own messages that nobody has waited for yet."""

    def __init__(self, capabilities=CAPABILITIES, **options):
        command = [sys.executable, "-m", "w4f.cli", "lsp"]
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self.told = []
        self.uri = None
        self._inbox = queue.Queue()
        self._numbers = count(1)
        threading.Thread(target=self._read, daemon=True).start()
        self.request("initialize", {"processId": None, "rootUri": None, "capabilities": capabilities})
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.request("shutdown", None)
            self.notify("exit", None)
            self.server.wait(_PATIENCE)
        finally:
            self.server.kill()

    def notify(self, method, params):
        self._send({"method": method, "params": params})

    def begin(self, method, params):
        """Sends a request, and gives the number that its `answer` will have."""
        self._send({"id": (number := next(self._numbers)), "method": method, "params": params})
        return number

    def answer(self, number):
        message = self._wait(lambda each: each.get("id") == number and "method" not in each)
        if "error" in message:
            raise ResponseError(message["error"]["code"], message["error"]["message"])
        return message["result"]

    def request(self, method, params):
        return self.answer(self.begin(method, params))

    def ask(self, what, **params):
        """A request about the open spec."""
        return self.request(f"textDocument/{what}", {"textDocument": {"uri": self.uri}, **params})

    def wait_for(self, method):
        return self._wait(lambda each: each.get("method") == method).get("params")

    def open(self, uri, text, *, wait=True):
        """Opens a spec in place of the last one, and gives its faults if it is to `wait` for them."""
        if self.uri:
            self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})
        self.uri, self.told, version = uri, [], next(self._numbers)
        document = {"uri": uri, "languageId": "w4f", "version": version, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        return self.faults(version) if wait else None

    def change(self, text):
        """Sends the spec's new text, and gives its version."""
        document = {"uri": self.uri, "version": next(self._numbers)}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        return document["version"]

    def faults(self, version):
        return self._wait(lambda each: (each.get("params") or {}).get("version") == version)["params"]["diagnostics"]

    def _wait(self, is_wanted):
        for message in self.told:
            if is_wanted(message):
                self.told.remove(message)
                return message
        while not is_wanted(message := self._next()):
            self.told.append(message)
        return message

    def _next(self):
        message = self._inbox.get(timeout=_PATIENCE)
        if message is None:
            raise EOFError("the server has ended")
        if "id" in message and "method" in message:
            self._send({"id": message["id"], "result": None})
        return message

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def _read(self):
        for line in self.server.stdout:
            if line.startswith(b"Content-Length:"):
                length = int(line.partition(b":")[2])
            elif not line.strip():
                self._inbox.put(json.loads(self.server.stdout.read(length)))
        self._inbox.put(None)
