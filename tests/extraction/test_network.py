import numpy as np
import pytest

from causal_etl.extraction import SHIPPED_MODEL
from causal_etl.extraction.examples import make_examples
from causal_etl.extraction.labels import Label, Labelled, Stretch
from causal_etl.extraction.lstm import lstm
from causal_etl.extraction.model import load_model
from causal_etl.extraction.quick_lstm import QuickLstm
from causal_etl.extraction.tape import Tape
from causal_etl.extraction.training import learn
from causal_etl.records import Article
from causal_etl.text import get_tokenizer

MODEL = load_model(SHIPPED_MODEL)


@pytest.mark.parametrize("name", [name for name in MODEL.weights if not name.startswith("gate")])
def test_the_gradient_is_the_slope_of_the_loss(name):
    document = get_tokenizer().document(Article("a", "船が遅れた。霧が出たためだ。波も高い。", "船に遅れ"))
    # Not what the model would answer, so that the loss has a slope.
    label = Label(Stretch(8, 10), Stretch(0, 2), Stretch(10, 12), "purpose", headline=True)
    examples = make_examples([(document, Labelled("a", [label]))], MODEL.vocabulary)

    def run(weights):
        tape = Tape(weights, np.random.default_rng(0))
        return tape, learn(tape, MODEL.vectors, examples, np.arange(len(examples.items)), 1)[0]

    gradient = run(MODEL.weights)[0].gradients()[name]
    length, step = np.linalg.norm(gradient), 0.004
    up, down = (run(MODEL.weights | {name: MODEL.weights[name] + s * gradient / length})[1] for s in (step, -step))
    assert (up - down) / (2 * step) == pytest.approx(length, rel=0.03)


def test_the_quick_lstm_follows_the_exact_one_and_ignores_the_rest_of_the_batch():
    weights = [MODEL.weights[f"encoder2.{part}"] for part in ("input", "state", "bias")]
    lengths = np.array([5, 1, 30, 12])
    x = np.random.default_rng(0).uniform(-1, 1, (lengths.sum(), weights[0].shape[1])).astype(np.float32)
    x[:5] /= 4
    quick = QuickLstm(*weights, limit=1)
    assert np.abs(quick(x, lengths) - lstm(x, lengths, *weights)[0]).mean() < 0.01
    assert np.array_equal(quick(x, lengths)[:5], quick(x[:5], lengths[:1]))
