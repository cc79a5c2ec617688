"""From a causal order and the parents that the score proposes, to edges that the test confirms.

Given an order, x is a parent of a later y if the two are dependent given y's other parents (Verma
and Pearl 1990). So no test conditions on a child, or on a near copy that the score had no use for.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import comb, log

from .candidates import Guess
from .knowledge import Knowledge, Pair
from .questions import Questions
from .skeleton import Finding

# Of the pairs that the score left out, so many are tested at least; and of one child's at a time.
_FEWEST_CANDIDATES, _MOST_A_CHILD = 6, 2


@dataclass
class Pruning:
    """`run` changes `parents`, and fills in `findings`, which have the earlier node first."""

    questions: Questions
    alpha: float
    knowledge: Knowledge
    order: Sequence[int]
    parents: dict[int, set[int]]
    findings: dict[Pair, Finding] = field(default_factory=dict)

    def run(self, guess: Guess) -> None:
        """An edge that the score did not propose must pass Bonferroni's level for all pairs."""
        level = self.alpha / max(comb(len(self.order), 2), 1)
        self._add(guess, level)
        # A removal repeats the tests of the child's other edges, so its weakest goes first.
        children = list(self.order)
        while children:
            weakest = [
                (min(sorted(own), key=lambda x: guess(y, sorted(own - {x}), [x])[0]), y)
                for y in children
                if (own := self.parents[y])
            ]
            children = self._remove(weakest, 0)
        children, share = list(self.order), 0.6
        while children:
            edges = [(x, y) for y in children for x in sorted(self.parents[y])]
            children, share = self._remove(edges, share), 0

    def _add(self, guess: Guess, level: float) -> None:
        """One parent of a child at a time, since one may explain the others."""
        children, fewest = list(self.order), _FEWEST_CANDIDATES
        while children:
            guesses = []
            for y in children:
                earlier = self.order[: self.order.index(y)]
                absent = [x for x in earlier if self.knowledge.possible[x, y]]
                absent = [x for x in absent if x not in self.parents[y]]
                evidence = guess(y, sorted(self.parents[y]), absent).tolist()
                ranked = sorted(zip(evidence, absent, strict=True), reverse=True)
                guesses += [(e, x, y) for e, x in ranked[:_MOST_A_CHILD]]
            count = max(sum(evidence >= -log(level) / 2 for evidence, _, _ in guesses), fewest)
            likely = [(x, y) for _, x, y in sorted(guesses, reverse=True)[:count]]
            found = self._test(likely, 0.15 * bool(fewest))
            strongest = {y: x for x, y in reversed(found) if self.findings[x, y].pvalue <= level}
            for y, x in strongest.items():
                self.parents[y].add(x)
            children, fewest = list(strongest), 0

    def _remove(self, edges: Sequence[Pair], share: float) -> list[int]:
        """The children that lose a parent: only one each, since near copies hide each other."""
        weakest = {
            y: x
            for x, y in self._test(edges, share)
            if self.findings[x, y].pvalue > self.alpha and not self.knowledge.required[x, y]
        }
        for y, x in weakest.items():
            self.parents[y].remove(x)
        return list(weakest)

    def _test(self, pairs: Sequence[Pair], share: float) -> list[Pair]:
        """Those that get a finding, from the smallest p-value up.

        Where the parents allow no test, fewer stand in for them. But a child that its parents
        determine has no room for another.
        """
        found = self.questions.ask({(x, y): self.parents[y] for x, y in pairs}, share)
        for x, y in pairs:
            if (x, y) in found:
                continue
            own = self.parents[y]
            if (x in own or self.questions.one((y, y), own)) and (
                finding := self.questions.nearest((x, y), own)
            ):
                found[x, y] = finding
        self.findings |= found
        return sorted(found, key=lambda pair: found[pair].pvalue)
