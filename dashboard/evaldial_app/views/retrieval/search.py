"""The search of each set of codes, made once and cached, and the warnings about its result."""

from dataclasses import dataclass
from typing import TypeAlias

from evaldial import HammingRetrieval, InputError, hamming_retrieval
from evaldial.hardware import connected
from evaldial.phrases import counted, listed
from evaldial.readers import Notice
from evaldial.retrieval import Progress
from evaldial_app.core.cache import cached
from evaldial_app.core.formats import decimal
from evaldial_app.core.view import Watcher
from evaldial_app.inputs.codes import CodeCollection
from evaldial_app.views.retrieval.options import RetrievalOptions
from evaldial_app.views.retrieval.sets import Sets, ShownSet, searched


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchedSet(ShownSet):
    result: HammingRetrieval

    @property
    def merit(self) -> float:
        return self.result.map if self.result.n_judged else -1


Search: TypeAlias = Sets[SearchedSet]


def search_of(collection: CodeCollection, options: RetrievalOptions, watch: Watcher) -> Search:
    if not collection.is_labelled:
        raise InputError("Nothing says which of its documents are relevant to which query.")
    digest, sets = searched(collection, options, watch, _searched)
    warnings = [warning for own in sets for warning in (_unjudged_warning(own), _chance_warning(own)) if warning]
    if unlabelled := [own.name for own in collection.sets if own.relevance is None]:
        warnings.append(Notice(f"Passed over {listed(unlabelled)}, for want of labels. Open those alone.", True))
    search = Sets(digest, sets, (*collection.notices, *warnings), [own.result.device for own in sets])
    search.focus(options.code_set)  # Raises if there is no such set.
    return search


@cached
def _searched(shown: ShownSet, *, progress: Progress) -> SearchedSet:
    shown.check_pairs()
    shown.check_histograms()
    device, scheduler = shown.hardware
    with connected(scheduler) as client:
        result = hamming_retrieval(**shown.codes.arguments, device=device, client=client, progress=progress)
    return SearchedSet(**vars(shown), result=result)


def _unjudged_warning(searched: SearchedSet) -> Notice | None:
    result = searched.result
    if result.n_judged == result.n_queries:
        return None
    fault = f"no document is relevant to {result.n_queries - result.n_judged:,} of the {result.n_queries:,} queries"
    kept = f"mAP and the other means are over the {counted(result.n_judged, 'other')}; pooled precision counts them all"
    outcome = kept if result.n_judged else "Check that the labels or the qrels are those of these codes"
    return Notice(f"{searched.name}: {fault}. {outcome}.", warning=True, n_affected=result.n_queries - result.n_judged)


def _chance_warning(searched: SearchedSet) -> Notice | None:
    result = searched.result
    chance = result.map_by_chance
    if result.n_judged < 10 or result.map > chance + min(chance, 1 - chance) / 4 + 0.01:
        return None
    fault = f"its mAP of {decimal(result.map)} is close to the {decimal(chance)} of a random ranking"
    advice = "Check that its queries, and its labels or qrels, are its own"
    return Notice(f"{searched.name}: {fault}. {advice}.", warning=True, is_grave=True)
