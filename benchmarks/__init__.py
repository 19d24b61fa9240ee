"""Accuracy and speed on real text. Run one as `python -m benchmarks.NAME DATA_FOLDER`."""
