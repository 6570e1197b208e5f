"""nDCG, recall and MRR: against trec_eval where nothing ties, and against every order of the ties where they do."""

import math
from itertools import chain, groupby, permutations, product

import numpy as np
import pytest
import scipy.sparse
from pytest import approx

from evaldial import InputError, hamming_retrieval
from evaldial.retrieval import HammingRetrieval, Histograms


def by_trec_eval(scores, qrels, k):
    """Each query's nDCG, recall and reciprocal rank, of its best `k` by `scores`."""
    pytrec_eval = pytest.importorskip("pytrec_eval", reason="it has no wheel for Linux on ARM")
    judged = {str(query): {str(row): int(grade) for row, grade in own.items()} for query, own in enumerate(qrels)}
    run = {str(query): {str(row): float(own[row]) for row in np.argsort(-own)[:k]} for query, own in enumerate(scores)}
    found = pytrec_eval.RelevanceEvaluator(judged, {f"ndcg_cut.{k}", f"recall.{k}", "recip_rank"}).evaluate(run)
    return np.array([[found[query][name] for query in run] for name in (f"ndcg_cut_{k}", f"recall_{k}", "recip_rank")])


def by_enumeration(keys, grades, k):
    """The same figures of one query, over every order of the documents that share a key. `keys` maps rows to keys."""
    grades = {row: grade for row, grade in grades.items() if row in keys and grade > 0}
    if not grades:
        return [math.nan] * 3
    ties = [permutations(rows) for _, rows in groupby(sorted(keys, key=keys.get), keys.get)]
    best, figures = dcg(sorted(grades.values(), reverse=True)[:k]), []
    for order in product(*ties):
        gains = [grades.get(row, 0) for row in chain(*order)][:k]
        first = next((1 / rank for rank, gain in enumerate(gains, 1) if gain), 0)
        figures.append((dcg(gains) / best, np.count_nonzero(gains) / len(grades), first))
    return np.mean(figures, axis=0)


def dcg(gains):
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def figures_of(top):
    return np.array([top.ndcgs, top.recalls, top.reciprocal_ranks])


def graded(rng, n_queries, n_documents, each):
    return [
        dict(
            zip(rng.choice(n_documents, each, replace=False).tolist(), [2, *rng.integers(0, 4, each - 1)], strict=True)
        )
        for _ in range(n_queries)
    ]


@pytest.mark.parametrize("k", [1, 10, 100])
def test_without_ties_they_are_those_of_trec_eval(k):
    rng = np.random.default_rng(k)
    documents, qrels = rng.permutation(np.tri(60, dtype=bool)), graded(rng, 30, 60, 12)
    top = hamming_retrieval(documents, np.zeros((30, 60)), relevances=qrels).top(k)
    expected = by_trec_eval(np.tile(-documents.sum(axis=1), (30, 1)), qrels, k)
    assert figures_of(top) == approx(expected)
    assert (top.ndcg, top.recall, top.mrr) == approx(expected.mean(axis=1))


@pytest.mark.parametrize("has_queries", [True, False])
@pytest.mark.parametrize("k", [1, 3, 5, 20])
def test_with_ties_they_are_the_mean_over_every_order(k, has_queries):
    rng = np.random.default_rng(k)
    documents, qrels, excluded = rng.integers(0, 2, (8, 3)), graded(rng, 8, 8, 4), rng.integers(0, 8, (8, 1))
    queries = rng.integers(0, 2, (8, 3)) if has_queries else documents
    top = hamming_retrieval(documents, queries if has_queries else None, relevances=qrels, excluded=excluded).top(k)
    for query, found in enumerate(figures_of(top).T):
        rows = set(range(8)) - {*excluded[query], None if has_queries else query}
        distances = {row: (documents[row] != queries[query]).sum() for row in rows}
        assert found == approx(by_enumeration(distances, qrels[query], k), nan_ok=True)


def test_each_way_to_give_grades():
    def ndcg(relevances):
        return hamming_retrieval([[0, 0], [0, 1], [1, 1]], [[0, 0]], relevances=relevances).top(3).ndcg

    expected = dcg([1, 0, 3]) / dcg([3, 1])
    twice = scipy.sparse.coo_array(([1, 3, 2], ([0, 0, 0], [0, 2, 2])), shape=(1, 3))
    assert [ndcg([{0: 1, 1: -1, 2: 3}]), ndcg({0: {2: 3, 0: 1}}), ndcg(twice)] == approx([expected] * 3)
    assert ndcg([[0, 2]]) == ndcg([{0: 2, 2: 2}]) == approx(dcg([1, 0, 1]) / dcg([1, 1]))


def test_the_reciprocal_rank_in_a_tie_of_a_million():
    size = 10**6
    top = HammingRetrieval(Histograms(np.array([[size], [size]]), np.array([[1], [size // 2]]))).top(size)
    assert top.reciprocal_ranks == approx([(1 / np.arange(1, size + 1)).mean(), math.log(2)], rel=1e-5)


def test_without_a_relevant_document_they_are_undefined():
    found = hamming_retrieval([[0], [1]], [[0]], relevances=[[]])
    assert found.top(5).ndcg.reason == "no query has a relevant document"
    with pytest.raises(InputError, match="k must be a whole number"):
        found.top(0)
