# Copy this to .github/workflows/opscope.yml. For each graph that a pull request changes, it annotates the new
# findings, writes the review into the job's summary and keeps a picture. It fails only on new findings.
name: opscope

on: pull_request

permissions:
  contents: read

env:
  # The graphs of your project, as git pathspecs. A YAML file counts only if it has the format's version line.
  GRAPHS: "*.onnx *.pt2 *.pkl *.pkl.gz *.yaml"

jobs:
  review:
    runs-on: ubuntu-latest
    container: debian:12
    defaults:
      run:
        shell: bash
    steps:
      - name: Install opscope
        env:
          # A variable of your repository: the address of the .deb that `cpack` made.
          PACKAGE: ${{ vars.OPSCOPE_DEB_URL }}
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git git-lfs
          curl --fail --location --output /tmp/opscope.deb "$PACKAGE"
          apt-get install -y --no-install-recommends /tmp/opscope.deb
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # a pull request's merge commit, and the base that is its first parent
          lfs: true

      - name: Compare the graphs
        run: |
          read -ra patterns <<<"$GRAPHS"
          mkdir -p opscope-pictures
          status=0
          while IFS= read -r -d '' file; do
            if [[ $file == *.yaml ]] && ! git --literal-pathspecs grep --quiet '^opscope: [0-9]' HEAD^ HEAD -- "$file"; then
              continue
            fi
            opscope diff --base HEAD^ --format github -- "$file" || status=1
            opscope diff --base HEAD^ --format markdown --fail-on never \
              -o "opscope-pictures/${file//\//_}.png" -- "$file" >>"$GITHUB_STEP_SUMMARY" || status=1
          done < <(git diff -z --name-only --no-renames HEAD^ HEAD -- "${patterns[@]}")
          exit "$status"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: opscope-pictures
          path: opscope-pictures
          if-no-files-found: ignore
