import os
from itertools import count, islice

import pytest

from causal_etl.errors import CausalEtlError
from causal_etl.pipeline.workers import batches, parallel_map


def test_batches_are_cut_at_the_limit():
    assert list(batches([1, 2, 9, 1], int, 3)) == [[1, 2], [9], [1]]


def test_results_come_in_order_from_an_endless_input():
    assert list(islice(parallel_map(str, count(), 2), 20)) == list(map(str, range(20)))


def test_a_killed_worker_is_an_error_and_not_a_hang():
    with pytest.raises(CausalEtlError, match="worker process was killed"):
        list(parallel_map(os._exit, [1, 1], 2))
