# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The results as tables in Markdown, and as a chart in SVG."""

import math
from statistics import median
from typing import Iterator, Sequence

from . import Samples
from .plan import LATENCY_SIZES, SIZES
from .targets import TARGETS

COLOURS = {"tern": "#0072b2", "mainline": "#d55e00", "rxe": "#009e73",
           "siw": "#cc79a7"}
LEFT, TOP, WIDTH, HEIGHT, PANEL = 70, 40, 300, 240, 420


def _number(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def _figure(values: Sequence[float]) -> str:
    spread = (max(values) - min(values)) / 2 / (median(values) or 1)
    return _number(median(values)) + f" ±{spread:.0%}" * (len(values) > 1)


def tables(samples: Samples) -> Iterator[str]:
    yield "| Peer | Measure | Median, and half the range |\n|---|---|---|"
    for peer, measures in samples.items():
        for name, values in measures.items():
            yield f"| {peer} | {name} | {_figure(values)} |"
    yield "\n| Target | Goal | Measured | |\n|---|---|---|---|"
    for target in TARGETS:
        ratio = target.ratio(samples)
        if ratio is not None:
            yield (f"| {target.title} | {target.goal()} | {_number(ratio)} | "
                   f"{'met' if target.is_met(ratio) else 'missed'} |")


def _text(x: float, y: float, text: str, anchor: str = "middle",
          colour: str = "#333") -> str:
    return (f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" '
            f'fill="{colour}">{text}</text>')


def _panel(samples: Samples, left: int, title: str, measure: str,
           sizes: Sequence[int]) -> Iterator[str]:
    """Draw one measure against message size, on logarithmic axes."""
    lines = {peer: [(size, math.log10(median(values))) for size in sizes
                    if (values := samples.get(peer, {}).get(
                        f"{measure}_{size}"))] for peer in COLOURS}
    heights = [height for line in lines.values() for _, height in line] or [0]
    low, high = math.floor(min(heights)), math.floor(max(heights)) + 1

    def x(size: int) -> float:
        return left + WIDTH * math.log(size / sizes[0], sizes[-1] / sizes[0])

    def y(height: float) -> float:
        return TOP + HEIGHT * (high - height) / (high - low)

    yield _text(left + WIDTH / 2, TOP - 20, title)
    yield _text(left + WIDTH / 2, TOP + HEIGHT + 38, "bytes in a message")
    for power in range(low, high + 1):
        yield f'<path d="M{left} {y(power):.0f}h{WIDTH}" stroke="#ddd"/>'
        yield _text(left - 6, y(power) + 4, _number(10.0 ** power), "end")
    for size in sizes:
        yield _text(x(size), TOP + HEIGHT + 18, f"{size:,}")
    for peer, line in lines.items():
        points = " ".join(f"{x(a):.0f},{y(b):.0f}" for a, b in line)
        yield (f'<polyline points="{points}" fill="none" stroke-width="2" '
               f'stroke="{COLOURS[peer]}"/>')


def chart(samples: Samples) -> Iterator[str]:
    yield (f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * PANEL}" '
           'height="350" font-family="sans-serif" font-size="12">')
    yield '<rect width="100%" height="100%" fill="white"/>'
    yield from _panel(samples, LEFT, "Write bandwidth, MiB/s", "write_bw",
                      SIZES)
    yield from _panel(samples, LEFT + PANEL, "Send latency, µs", "send_lat",
                      LATENCY_SIZES)
    for place, (peer, colour) in enumerate(COLOURS.items()):
        yield _text(300 + 90 * place, 342, f"━ {peer}", colour=colour)
    yield "</svg>"
