# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The benchmark."""

# For each peer and measure, a value from each round.
Samples = dict[str, dict[str, list[float]]]
