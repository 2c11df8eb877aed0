# Copy to .github/workflows/. It expects a copy of kubeplain at tools/kubeplain, such as a submodule.
name: manifests
on: [pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
          persist-credentials: false
      - uses: ./tools/kubeplain
        with:
          args: |
            --exclude=tools/kubeplain
            --kube-version=1.34
