# What the word list for suicide and self-harm flags in public texts, which are kept beside the project.
build_companion
python3 .ci/risk.py "$COMPANION_BIN" ../shared/crisis/valid.jsonl
