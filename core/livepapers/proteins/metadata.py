"""The JSON that our safetensors files carry beside their tensors."""

import json
from collections.abc import Mapping
from typing import Any

_KEY = "livepapers"  # one key, since safetensors writes several in a random order


def as_metadata(about: Mapping[str, object]) -> dict[str, str]:
    return {_KEY: json.dumps(about)}


def read_metadata(content: bytes) -> dict[str, Any]:
    """Empty for a file that others wrote. The library reads metadata from paths only."""
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    return {**json.loads((header.get("__metadata__") or {}).get(_KEY, "{}"))}
