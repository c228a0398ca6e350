# Recall@10 on public conversations, which are kept beside the project.
build_companion
python3 ../shared/eval/score.py --bin "$COMPANION_BIN" --min 0.705
python3 ../shared/eval/score.py --bin "$COMPANION_BIN" --root ../shared/eval-reviewed --min 0.835
