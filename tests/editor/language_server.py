"""Talks to yaml-language-server as an editor does: it must complete a key, and flag a wrong one."""

import json
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]

# Without these, the server fetches catalogues of schemas from the internet.
SETTINGS = {
    "validate": True,
    "completion": True,
    "schemaStore": {"enable": False},
    "kubernetesCRDStore": {"enable": False},
}
CONFIG = "variant: openshift\nversion: 4.18.0\nstorage:\n  files:\n    - path: /etc/a\n      mode: 0644\n"


class Editor:
    def __init__(self, server: subprocess.Popen[bytes]) -> None:
        assert server.stdin and server.stdout
        self.requests, self.replies, self.count = server.stdin, server.stdout, 0
        self.ask(
            "initialize", {"processId": None, "rootUri": None, "capabilities": {"workspace": {"configuration": True}}}
        )
        self.send({"method": "initialized", "params": {}})

    def send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def wait_for(self, wanted: Callable[[Message], bool]) -> Message:
        while True:
            length = int(self.replies.readline().split(b":")[1])
            self.replies.readline()
            message: Message = json.loads(self.replies.read(length))
            if message.get("method") == "workspace/configuration":
                sections = [item.get("section") for item in message["params"]["items"]]
                self.send({"id": message["id"], "result": [SETTINGS if name == "yaml" else {} for name in sections]})
            elif "method" in message and "id" in message:
                self.send({"id": message["id"], "result": None})
            elif wanted(message):
                return message

    def ask(self, method: str, params: Message) -> Any:
        self.count += 1
        self.send({"id": self.count, "method": method, "params": params})
        return self.wait_for(lambda message: message.get("id") == self.count)["result"]

    def open(self, schema: Path, text: str) -> tuple[str, list[str]]:
        """Returns the new document's name, and the server's complaints about it."""
        self.count += 1
        uri, text = f"file:///{self.count}.bu", f"# yaml-language-server: $schema={schema.resolve()}\n{text}"
        document = {"uri": uri, "languageId": "yaml", "version": 1, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        published = self.wait_for(lambda message: message.get("params", {}).get("uri") == uri)
        return uri, [diagnostic["message"] for diagnostic in published["params"]["diagnostics"]]


def check(editor: Editor, schema: Path) -> None:
    assert editor.open(schema, CONFIG)[1] == []
    for wrong_key, line in [("overwite", "      overwite: true\n"), ("links", "  links: []\n")]:
        complaints = editor.open(schema, CONFIG + line)[1]
        assert len(complaints) == 1 and wrong_key in complaints[0], complaints

    uri, _ = editor.open(schema, CONFIG + "      ove")
    position = {"line": CONFIG.count("\n") + 1, "character": 9}
    items = editor.ask("textDocument/completion", {"textDocument": {"uri": uri}, "position": position})["items"]
    offered = {item["label"]: item.get("documentation") for item in items}
    assert "Whether to replace" in str(offered["overwrite"]) and "append" not in offered, offered
    print(f"{schema}: completes and flags keys")


def main() -> None:
    signal.alarm(120)
    with subprocess.Popen([sys.argv[1], "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        try:
            editor = Editor(server)
            for name in ("openshift-4.18.0", "butane"):
                check(editor, Path(f"schemas/{name}.json"))
        finally:
            server.kill()


if __name__ == "__main__":
    main()
