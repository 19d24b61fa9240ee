"""Each extraction method against the test part of the labels. With --recalls, also a model trained on that corpus.

python -m benchmarks.accuracy DATA_FOLDER [--recalls]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import timed
from causal_etl.pipeline.extract_files import evaluate, train
from causal_etl.settings import load_settings
from training.extractor_data import reference_labels, with_articles


def labelled(folder, name, *, test):
    return with_articles(folder, name, reference_labels(folder, name, test=test))


def report(name, test, **flags):
    scores = evaluate(test, load_settings(**flags))
    loose, cause = scores["loose"], scores["cause"]
    print(
        f"{name:18} {len(test)} articles, {loose['required']} pairs: "
        f"loose P {loose['precision']:.3f} R {loose['recall']:.3f} F1 {loose['f1']:.3f}, "
        f"tight F1 {scores['tight']['f1']:.3f}, cause P {cause['precision']:.3f} R {cause['recall']:.3f}, "
        f"kind {loose['kind_accuracy']:.3f}, omitted R {loose['omitted_recall']:.2f} of {loose['omitted']}, "
        f"confidence ≥ 0.9 P {loose['sure_precision']:.3f} of {loose['sure']}"
    )


def main(folder, *options):
    for name in ("wikinews", "watchers"):
        test = labelled(folder, name, test=True)
        for method in ("learned", "markers"):
            report(f"{name} {method}", test, method=method)
    if "--recalls" in options:
        test = labelled(folder, "recalls", test=True)
        report("recalls shipped", test)
        with TemporaryDirectory() as scratch, timed() as took:
            model = Path(scratch, "recalls.npz")
            train(labelled(folder, "recalls", test=False), model, load_settings(), None, lambda *_: None)
            report("recalls trained", test, model=str(model))
        print(f"training and scoring took {took.cpu:.0f} s of CPU")


if __name__ == "__main__":
    main(*sys.argv[1:])
