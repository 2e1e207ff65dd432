# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The types that describe a suite, and the pytest plugin that runs suites."""

from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
# These paths are relative to the project, where every suite starts.
LAB = "tools/lab/lab"
LOGS = Path("build/test-logs")
