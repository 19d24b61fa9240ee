"""`extract`, `train` and `evaluate`, as a user runs them."""

import json
from itertools import product

import numpy as np
import pytest

from causal_etl.errors import CausalEtlError
from causal_etl.extraction import SHIPPED_MODEL, fingerprint, get_extractor
from causal_etl.settings import Settings
from tests.conftest import run_cli


@pytest.fixture
def run(tmp_path):
    return lambda *arguments, **options: run_cli(Settings(home=str(tmp_path)), *map(str, arguments), **options)


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def fault_reports(folder, name, parts):
    """A house style in which ⇒ is the cue, which the shipped model has never seen."""
    articles, labels = [], []
    for number, (part, fault, outcome) in enumerate(
        product(parts, ("摩耗", "破損", "変形"), ("異音", "油漏れ", "停止"))
    ):
        cause = f"{part}の{fault}"
        articles.append({"id": f"{name}{number}", "body": f"{cause}⇒{outcome}。点検は月曜に行う。"})
        edges = {"cause": (0, len(cause)), "cue": (len(cause), len(cause) + 1)}
        edges["effect"] = (len(cause) + 1, len(cause) + 1 + len(outcome))
        spans = {role: {"field": "body", "start": start, "end": end} for role, (start, end) in edges.items()}
        labels.append({"id": f"{name}{number}", "pairs": [{"kind": "reason", **spans}]})
    return write(folder / f"{name}.jsonl", articles), write(folder / f"{name}-labels.jsonl", labels)


def test_extract_keeps_the_good_lines_and_reports_the_bad(run):
    done = run("extract", "-", input='{"id": "a1", "body": "大雪のため列車が運休した。"}\n{"body": \n')
    (pair,) = map(json.loads, done.stdout.splitlines())
    assert (pair["article"], pair["kind"], pair["modality"], pair["method"]) == ("a1", "reason", "fact", "learned")
    assert pair["cause"] == {"field": "body", "start": 0, "end": 2, "text": "大雪", "negated": False, "direction": None}
    assert (done.returncode, "line 2" in done.stderr) == (1, True)


def test_train_learns_a_new_cue_from_a_few_labels(run, tmp_path):
    taught = fault_reports(tmp_path, "taught", ["軸受", "歯車", "配管", "ベルト"])
    unseen = fault_reports(tmp_path, "unseen", ["ポンプ", "弁"])
    model = tmp_path / "mine"

    def f1(*options):
        return json.loads(run("evaluate", *unseen, "--format", "json", *options).stdout)[0]["f1"]

    assert run("train", *taught, "--out", model).returncode == 0
    assert f1() < 0.5
    assert f1("--model", model) > 0.9
    assert fingerprint("learned", str(model)) != fingerprint("learned")
    assert "運休" in run("extract", "-", "--model", model, input='{"body": "大雪のため列車が運休した。"}').stdout


def test_each_unusable_label_is_named_with_its_line(run, tmp_path):
    articles, labels = fault_reports(tmp_path, "a", ["軸受"])
    rows = list(map(json.loads, labels.read_text().splitlines()))
    rows[1]["pairs"][0]["effect"]["end"] = 999
    rows[2]["id"] = "nobody"
    rows[3]["pairs"][0]["kind"] = "because"
    rows[4] = rows[0]
    done = run("evaluate", articles, write(labels, rows), "--method", "markers", "--format", "json")
    assert done.returncode == 1
    assert json.loads(done.stdout)[0]["required"] == 5
    for line, fault in ((2, "999"), (3, "nobody"), (4, "because"), (5, "line 1")):
        assert any(f"line {line}:" in each and fault in each for each in done.stderr.splitlines())


def test_train_will_not_overwrite_its_labels(run, tmp_path):
    articles, labels = fault_reports(tmp_path, "a", ["軸受"])
    assert run("train", articles, labels, "--out", labels).returncode == 2


def cut_short(path):
    path.write_bytes(SHIPPED_MODEL.read_bytes()[:100_000])


def pickled(path):
    np.savez(path, format=np.array([{"runs": "code"}], object))


def lacking_a_layer(path):
    with np.load(SHIPPED_MODEL) as arrays:
        np.savez(path, **{name: arrays[name] for name in arrays if "pointer" not in name})


@pytest.mark.parametrize("spoil", [cut_short, pickled, lacking_a_layer])
def test_a_file_that_is_no_model_is_refused_by_name(tmp_path, spoil):
    spoil(path := tmp_path / "model.npz")
    with pytest.raises(CausalEtlError, match=r"model\.npz is not an extractor"):
        get_extractor("learned", str(path))
