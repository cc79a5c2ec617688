"""A test with a memory, for searches that come back to the same question."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from ..regression.confounders import TooFewRowsError
from .knowledge import Pair
from .skeleton import Finding, Given, Search


class Questions:
    """`answers` holds None where no test was possible. The sets in `too_large` lacked rows."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self.answers: dict[tuple[Pair, Given], float | None] = {}
        self.too_large: set[Given] = set()

    def ask(self, queries: Mapping[Pair, Collection[int]], share: float = 0) -> dict[Pair, Finding]:
        """For each pair that can be tested given the rest of its set; this `share` of a job."""
        keys = {
            pair: (self._search.tested(pair), tuple(sorted(set(given) - {*pair})))
            for pair, given in queries.items()
        }
        new, by_set = set(keys.values()) - self.answers.keys(), defaultdict(list)
        for key in new:
            self.answers[key] = None
            by_set[key[1]].append(key)
        for given, asked in sorted(by_set.items()):
            try:
                for pair, found in self._search.run(asked, share * len(asked) / len(new)):
                    self.answers[pair, given] = found.pvalue
            except TooFewRowsError:
                if not given:
                    raise
                self.too_large.add(given)
        answered = ((pair, self.answers[key], key[1]) for pair, key in keys.items())
        return {pair: Finding(p, given) for pair, p, given in answered if p is not None}

    def one(self, pair: Pair, given: Collection[int]) -> Finding | None:
        return self.ask({pair: given}).get(pair)

    def nearest(self, pair: Pair, given: Collection[int]) -> Finding | None:
        """If a set allows no test: the largest p-value given one node fewer, or given none."""
        rest = set(given) - {*pair}
        found = [finding for node in sorted(rest) if (finding := self.one(pair, rest - {node}))]
        return max(found) if found else self.one(pair, ())
