"""The terms of retrieval."""

from evaldial.retrieval import TopK
from evaldial_app.core.formats import brief, count, decimal, figure, percent, signed
from evaldial_app.core.term import Term

_RADIUS = {
    "precision": Term("Precision", "The share of all results within the radius that are relevant.", percent),
    "recall": Term("Recall", "The share of all relevant pairs that lie within the radius.", percent),
    "code_set": Term(
        "Codes", "One method's codes at one length, named by what tells their files apart.", is_subject=True
    ),
    "bits": Term("Bits", "The length of the codes.", count),
    "n_queries": Term("Queries", "The codes that are searched for.", count),
    "n_documents": Term("Documents", "The codes that each query is compared with.", count),
    "radius": Term(
        "Radius", "A query's results are the documents that differ from it in at most this many bits.", "{:.0f}".format
    ),
    "f1": Term("F1", "The harmonic mean of precision and recall.", figure),
    "best_f1": Term("Best F1", "The highest F1 at any radius.", figure),
    "best_radius": Term("At radius", "The smallest radius with the best F1.", count),
    "results_per_query": Term("Results per query", "The mean number of documents within the radius.", brief),
    "n_empty": Term("Empty searches", "The queries that have no document within the radius.", count),
    "macro_precision": Term(
        "Precision per query", "The mean of each query's precision, with 0 for one that has no result.", percent
    ),
    "macro_precision_nonempty": Term(
        "Per query with a result", "The same, leaving out the queries that have none.", percent
    ),
    "macro_recall": Term("Recall per query", "The mean of each query's recall.", percent),
}

_RANK = {
    "map": Term("mAP", "Mean average precision, in expectation over the orders of tied documents.", decimal),
    "pre_map": Term("Pre-mAP", "Precision at each relevant document's expected rank. Never above mAP.", decimal),
    "convention": Term("Convention", "What the sum of precisions at hits runs over, and what it is divided by."),
    "expected": Term("Expected", "The mean over all orders of tied documents.", decimal),
    "relevant_last": Term("Relevant last", "With the relevant documents last in every tie.", decimal),
    "relevant_first": Term("Relevant first", "With the relevant documents first in every tie.", decimal),
    "used_by": Term("Used by", "Where a figure of this kind usually comes from."),
    "rank": Term("Rank", "How many results of each query are read.", count),
    "precision_at_rank": Term("Precision", "The mean share of those results that are relevant.", percent),
    "recall_at_rank": Term("Recall", "The mean share of a query's relevant documents that are among them.", percent),
}

_COST = {
    "first_hit": Term("First hit", "The expected rank of the first relevant document.", brief),
    "free": Term("Reading alone", "The cost of reading the results, where reading in random order costs 1.", figure),
    "scan": Term("Linear scan", "The same, plus 1 for each document that the engine compares.", figure),
    "table": Term(
        "Hash table", "The same, plus 1 for each bucket probed, by a table that halts at the radius.", figure
    ),
    "cheapest_table": Term("Cheapest table", "The hash table's least cost at any radius.", figure),
    "cheapest_radius": Term("At radius", "The radius at which the hash table costs the least.", count),
}

_DETAIL = {
    "query": Term("Query", "Its id, or else its row, counted from 0."),
    "document": Term("Document", "Its id, or else its row, counted from 0."),
    "label": Term("Label", "Its class, or the numbers of its labels."),
    "n_relevant": Term("Relevant", "The documents that are relevant to the query.", count),
    "average_precision": Term("AP", "Average precision, in expectation over the orders of ties.", decimal),
    "nearest": Term("Nearest documents", "The first three, each with its distance. A tick marks a relevant one."),
    "distance": Term("Distance", "The bits in which it differs from the query.", count),
    "is_relevant": Term("Relevant", "Whether it is relevant to the query."),
    "bit": Term("Bit", "Its place in the code, counted from 0.", count),
    "document_share": Term("Set in documents", "The share of the documents that have the bit set.", percent),
    "query_share": Term("Set in queries", "The share of the queries that have the bit set.", percent),
}

_FORMS = {
    "form": Term("Form", "What is kept of each document, and how it is ranked."),
    "dimensions": Term("Dimensions", "How many of the first dimensions are kept.", count),
    "bytes": Term("Bytes", "The bytes of each document that every search reads.", count),
    "stored_bytes": Term("Stored", "The bytes of each document that must be kept, in memory or on disk.", count),
    "kept": Term("Kept", "Its nDCG, as a share of that of the full floats.", percent),
    "difference": Term("Change", "Its figure less that of the full floats.", signed),
    "low": Term("Interval low", "The lower end of the change's 95% interval, paired by query.", signed),
    "high": Term("Interval high", "The upper end of that interval.", signed),
}

_NEIGHBOURS = {
    "n_with_neighbour": Term(
        "With a neighbour", "The items, or the queries, that have a code within the radius.", count
    ),
    "n_pairs": Term("Pairs", "The pairs within the radius. Each counts once.", count),
    "n_at_edge": Term("At this distance", "The pairs at exactly the radius.", count),
    "n_groups": Term("Groups", "The groups of two or more items that chains of such pairs join.", count),
    "largest_group": Term("Largest group", "The items in the largest of them.", count),
    "item": Term("Item", "Its id, or else its row, counted from 0."),
    "neighbour": Term("Neighbour", "Its id, or else its row, counted from 0."),
    "group": Term("Group", "Its number, from the largest group on.", count),
    "group_size": Term("Size", "The items in the group.", count),
    "nearest_distance": Term("Nearest", "The bits in which it differs from its nearest neighbour.", count),
}

TERMS = _RADIUS | _RANK | _COST | _DETAIL | _FORMS | _NEIGHBOURS


def top_figures(top: TopK) -> dict[str, float]:
    return {"ndcg_at_k": top.ndcg, "recall_at_k": top.recall, "mrr_at_k": top.mrr}


def top_terms(k: int) -> dict[str, Term]:
    first, ties = f"the first {k:,} results", "in expectation over the orders of ties"
    return {
        "ndcg_at_k": Term(
            f"nDCG@{k}", f"The discounted grades of {first}, over those of the best order, {ties}.", decimal
        ),
        "recall_at_k": Term(f"Recall@{k}", f"The mean share of a query's relevant documents among {first}.", percent),
        "mrr_at_k": Term(f"MRR@{k}", f"The mean of 1 over the rank of the first hit among {first}, {ties}.", decimal),
    }
