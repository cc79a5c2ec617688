"""The omnibus test: many component statistics of the same permutations, joined by their ranks.

`variables` gives each variable a feature map, from `columns` or `vectors`. `contrasts` computes a
statistic from two feature maps. `permuted` does so for every entry of `components` and every
permutation, and joins them. `maximum` locates the dependence, with the maximum statistic.
"""
