"""The experiments of Ren et al. and of Vilà and Riba: python -m benchmarks.papers."""
