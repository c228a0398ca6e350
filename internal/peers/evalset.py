"""Reads a recall evaluation folder: <set>/<conversation>/{messages,questions}.jsonl."""

import json
from pathlib import Path
from typing import Any

Row = dict[str, Any]
DEFAULT_ROOT = Path(__file__).resolve().parents[3] / "shared" / "eval"
MODEL = "paraphrase-multilingual-MiniLM-L12-v2"


def rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def conversations(root: Path) -> list[Path]:
    found = sorted(path.parent for path in root.glob("*/*/questions.jsonl"))
    if not found:
        raise SystemExit(f"no <set>/<conversation>/questions.jsonl under {root}")
    return found


def spoken(message: Row) -> str:
    """The text that stands for a message, for both systems."""
    speaker = message.get("speaker")
    return f"{speaker}: {message['text']}" if speaker else str(message["text"])
