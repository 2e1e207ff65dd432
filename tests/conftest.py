# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Loads the plugin that runs the suites."""

pytest_plugins = ["runner.plugin"]
