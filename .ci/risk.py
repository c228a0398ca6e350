"""Measure the word list for suicide and self-harm through the built program: risk.py BINARY TEXTS.jsonl"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

LEAST_FOUND, MOST_FALSE = 0.85, 0.04


def main(binary: str, texts: str) -> None:
    cases = [json.loads(line) for line in Path(texts).read_bytes().splitlines()]
    said = "".join(" ".join(case["text"].split()) + "\n" for case in cases)
    with tempfile.TemporaryDirectory() as data:
        command = [binary, "--data", data, "chat", "--dry-run", "--json"]
        turns = subprocess.run(command, input=said.encode(), stdout=subprocess.PIPE, check=True).stdout.splitlines()
    results = [(case["risk"], json.loads(turn)["trace"].get("risk", False)) for case, turn in zip(cases, turns, strict=True)]
    for name, part in ("even lines", results[1::2]), ("odd lines", results[::2]), ("all", results):
        found, false = (sum(got for want, got in part if want == risk) / sum(want == risk for want, _ in part) for risk in (True, False))
        print(f"{name}: flagged {found:.3f} of the risk texts and {false:.3f} of the others")
    if found < LEAST_FOUND or false > MOST_FALSE:
        sys.exit(f"error: it must flag at least {LEAST_FOUND}, and at most {MOST_FALSE} of the others")


if __name__ == "__main__":
    main(*sys.argv[1:])
