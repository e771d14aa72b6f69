"""What a user is told when a model cannot be fetched, against a stand-in hub on loopback."""

import os
import subprocess
import sys

from tests.loopback import Loopback, Reply, json_reply

FETCH = """
import sys
from livepapers import InputError, hub
for name in sys.argv[1:]:
    try:
        hub.fetch_model(name)
    except InputError as error:
        print(error)
"""


def listing(*names):
    return json_reply([{"type": "file", "path": name, "size": 1, "oid": "0"} for name in names])


def test_an_unknown_gated_or_empty_model_is_named_with_the_cause(tmp_path):
    causes = {
        "owner/unknown": "was not found",
        "owner/gated": "is gated",
        "owner/empty": "holds no PyTorch model",
    }
    with Loopback() as hub:
        missing, gated = (
            Reply(status=401, headers={"X-Error-Code": code})
            for code in ("RepoNotFound", "GatedRepo")
        )
        hub.on("/api/models/owner/unknown/tree/main", missing)
        # Anyone may list a gated model's files; it is the download that is refused.
        hub.on("/api/models/owner/gated/tree/main", listing("config.json", "model.safetensors"))
        hub.on("/owner/gated/resolve/main/config.json", gated)
        hub.on("/api/models/owner/empty/tree/main", listing("README.md"))
        # The hub's client reads its settings on import, so it gets a process of its own.
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path), "no_proxy": "127.0.0.1"}
        kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        done = subprocess.run(
            [sys.executable, "-c", FETCH, *causes],
            env=kept | settings,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    for message, (name, cause) in zip(done.stdout.splitlines(), causes.items(), strict=True):
        assert message.startswith(f"'{name}' {cause}")
