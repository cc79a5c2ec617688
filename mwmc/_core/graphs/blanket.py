"""A Markov blanket by forward and backward selection, as in IAMB (Tsamardinos et al. 2003)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import log

import numpy as np

from .candidates import Guess
from .questions import Questions
from .skeleton import Finding

# Before the search ends, so many candidates are tested at least, and so many at most.
_FEWEST_TRIED, _MOST_TRIED = 4, 16


@dataclass
class Blanket:
    """`run` fills in `chosen`, in the order of entry, each with its test given the others."""

    questions: Questions
    guess: Guess
    target: int
    alpha: float
    chosen: dict[int, Finding] = field(default_factory=dict)

    def run(self, candidates: Sequence[int], most: int, advance: Callable[[float], None]) -> None:
        """A column enters at Bonferroni's level for all candidates. One that has left stays out."""
        left, level, share = list(candidates), self.alpha / max(len(candidates), 1), 1.0
        while True:
            before = len(left)
            while len(self.chosen) < most and self._add(left, level):
                advance(share / 10)
                share *= 0.9
            if len(left) == before or not self._remove():
                return

    def _add(self, left: list[int], level: float) -> bool:
        """The likeliest candidate if it passes; or else the best of the next few."""
        given = list(self.chosen)
        evidence = self.guess(self.target, given, left)
        count = np.clip((evidence >= -log(level) / 2).sum(), _FEWEST_TRIED, _MOST_TRIED)
        ranked = [left[j] for j in np.argsort(-evidence.round(6), kind="stable")[:count]]
        for batch in (ranked[:1], ranked[1:_FEWEST_TRIED], ranked[_FEWEST_TRIED:]):
            found = self.questions.ask({(x, self.target): given for x in batch})
            if found and (best := min(found.values())).pvalue <= level:
                x = next(x for (x, _), finding in found.items() if finding == best)
                self.chosen[x] = best
                left.remove(x)
                return True
        return False

    def _remove(self) -> bool:
        """Whether any went. The least needed goes first, at Bonferroni's level for those chosen.

        A column is not needed if the others determine it or the target.
        """
        before = len(self.chosen)
        while self.chosen:
            found = self.questions.ask({(x, self.target): self.chosen for x in self.chosen})
            self.chosen = {x: found.get((x, self.target), Finding(1, ())) for x in self.chosen}
            worst = max(reversed(self.chosen), key=lambda x: self.chosen[x].pvalue)
            if self.chosen[worst].pvalue <= self.alpha / len(self.chosen):
                break
            del self.chosen[worst]
        return len(self.chosen) < before
