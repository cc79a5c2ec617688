"""Comparing two fits."""

from dataclasses import dataclass

import numpy as np

from mwmc._core.arrays import namespace, to_host
from mwmc._core.conditional.variables import Fit
from mwmc._core.regression.confounders import Confounders


@dataclass(frozen=True)
class Evidence:
    statistic: float
    pvalue: float
    coefficient: float


V = dict(t=slice(0, 1), s=slice(0, 2), r=slice(0, 4), c=slice(4, 8), f=slice(4, 12))
B = ["tt", "ss", "rr", "cs", "sc", "ft", "tf", "z"]


def blocks(x, y, confounders):
    from scipy.special import chdtrc

    xp = namespace(confounders.numeric)
    out = []
    n = confounders.n
    free = sum(float(xp.vecdot(a.slack, b.slack)) for a, b in zip(x.regions, y.regions))
    inflation = (
        sum(a.slack.shape[0] - max(a.n_terms, b.n_terms) for a, b in zip(x.regions, y.regions))
        / free
    )
    bias = (
        sum(a.slack.shape[0] * (a.missed * b.missed) ** 0.5 for a, b in zip(x.regions, y.regions))
        ** 2
        / n
    )
    for name in B:
        S = G = H = d2 = d3 = 0
        for a, b, rows in zip(x.regions, y.regions, confounders.regions):
            i, j = "tt" if name == "z" else name
            a = a.rows[V[i], :] if x.ordered else a.rows
            b = b.rows[V[j], :] if y.ordered else b.rows
            w = xp.reshape(a[:, None, :] * b[None, ...], (-1, a.shape[1]))
            if name == "z":
                z = xp.tanh(xp.take(confounders.numeric, rows, axis=1)) / 0.53
                w = xp.reshape(w[:, None, :] * z[None, ...], (-1, a.shape[1]))
            d = xp.sum(w * w, axis=0)
            S = S + to_host(xp.sum(w, axis=1))
            G = G + to_host(w @ w.mT)
            H = H + to_host((w * d) @ w.mT)
            d2 += float(xp.vecdot(d, d))
            d3 += float(xp.vecdot(d * d, d))
        k1 = np.trace(G)
        k2 = 2 * ((G * G).sum() - d2)
        k3 = 8 * (((G @ G) * G).sum() - 3 * (H * G).sum() + 2 * d3)
        if k2 <= 1e-9 or k3 <= 1e-9:
            out.append(1.0)
            continue
        m = (G.diagonal() > 0).sum()
        q = S @ S / inflation / (1 + bias / m**0.5) / max(1, m * n / k1)
        nu = 8 * k2**3 / k3**2
        out.append(chdtrc(nu, max(0, nu + (q - k1) * (2 * nu / k2) ** 0.5)))
    return out


def compare(fit_x: Fit, fit_y: Fit, confounders: Confounders) -> Evidence:
    p = np.sort(
        [p for x in fit_x.parts for y in fit_y.parts for p in blocks(x, y, confounders)] or [1.0]
    )
    pvalue = max(float((p * len(p) / np.arange(1, len(p) + 1)).min()), 1e-300)
    c = [
        np.abs(sum(to_host(a.rows @ b.rows.mT) for a, b in zip(x.regions, y.regions))).max()
        / confounders.n
        for x in fit_x.parts
        for y in fit_y.parts
    ]
    return Evidence(float(-np.log10(pvalue)), pvalue, min(1.0, float(max(c, default=0.0))))
