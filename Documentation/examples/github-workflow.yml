# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Test an RDMA program on a hosted Ubuntu runner. Set two repository variables:
# TERN_URL, where tern is cloned from, and TERN_MIRROR, a Debian mirror.
name: RDMA
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-24.04
    env:
      TERN_URL: ${{ vars.TERN_URL }}
      TERN_MIRROR: ${{ vars.TERN_MIRROR }}
    steps:
      - uses: actions/checkout@v4
      - name: Install the lab
        id: lab
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap debian-archive-keyring
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          [ ! -e /dev/kvm ] || sudo chmod a+rw /dev/kvm
          git clone --depth 1 "$TERN_URL" "$RUNNER_TEMP/tern"
          sudo make -C "$RUNNER_TEMP/tern" install-lab
          echo "key=$(git -C "$RUNNER_TEMP/tern" rev-parse HEAD)-$(date +%Y-%m)" >>"$GITHUB_OUTPUT"
      # With this cache the lab downloads and builds nothing. It is renewed monthly.
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/tern/*
            !~/.cache/tern/runs
          key: tern-${{ steps.lab.outputs.key }}
      - run: tern-lab build -- make
      - run: tern-lab run --timeout 900 --logs logs --results results -- ./run-tests
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: rdma
          path: |
            logs
            results
