"""What the benchmarks share: the data folder, and the floor that speeds are measured against."""

import gzip
import json
import os
import resource
import shlex
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import MeCab
import unidic_lite

from causal_etl.text import sentence_bounds


def read_lines(path):
    with (gzip.open if Path(path).suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def corpus(folder, name):
    return read_lines(Path(folder) / "data" / f"{name}.jsonl.gz")


def mecab_floor(articles):
    """CPU seconds of bare `MeCab.Tagger.parse` over the articles' sentences."""
    texts = [text for article in articles for text in (article.get("title", ""), article["body"])]
    sentences = [text[start:end] for text in texts for start, end in sentence_bounds(text)]
    tagger = MeCab.Tagger(f"-r {os.devnull} -d {shlex.quote(unidic_lite.DICDIR)}")
    with timed() as took:
        for sentence in sentences:
            tagger.parse(sentence)
    return took.cpu


@contextmanager
def timed():
    """Gives `wall` and `cpu` seconds once the block ends. `cpu` includes child processes that have ended."""

    def cpu():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    took, wall_before, cpu_before = SimpleNamespace(), time.perf_counter(), cpu()
    yield took
    took.wall, took.cpu = time.perf_counter() - wall_before, cpu() - cpu_before
