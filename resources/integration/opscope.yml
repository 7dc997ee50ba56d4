# Copy this to .github/workflows/opscope.yml. For each graph that a pull request changes, it annotates the new
# findings, writes the review into the job's summary, and keeps a page and a picture. It fails only on new findings.
name: opscope

on: pull_request

permissions:
  contents: read

env:
  # The graphs of your project, as git pathspecs. A YAML file counts only if it has the format's version line.
  GRAPHS: "*.onnx *.pt2 *.pkl *.pkl.gz *.yaml"
  # What pip installs: git+URL@COMMIT, or the address of a wheel. Write it here, or set this variable of your repository.
  OPSCOPE_SOURCE: ${{ vars.OPSCOPE_SOURCE }}

jobs:
  review:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
    steps:
      # Building from git takes minutes, so the wheel is kept, also when the review fails.
      - uses: actions/cache/restore@v4
        id: wheel
        with:
          path: ${{ runner.temp }}/opscope-wheel
          key: opscope-${{ env.OPSCOPE_SOURCE }}

      - name: Install opscope
        run: |
          : "${OPSCOPE_SOURCE:?set this variable to git+URL@COMMIT of opscope, or to the address of its wheel}"
          cd "$RUNNER_TEMP"
          python3 -m venv opscope
          if [ ! -d opscope-wheel ]; then
            opscope/bin/pip wheel --no-deps --wheel-dir opscope-wheel "$OPSCOPE_SOURCE"
          fi
          opscope/bin/pip install --no-deps opscope-wheel/*.whl
          echo "$PWD/opscope/bin" >>"$GITHUB_PATH"

      - uses: actions/cache/save@v4
        if: steps.wheel.outputs.cache-hit != 'true'
        with:
          path: ${{ runner.temp }}/opscope-wheel
          key: ${{ steps.wheel.outputs.cache-primary-key }}

      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # a pull request's merge commit, and the base that is its first parent
          lfs: true

      - name: Compare the graphs
        run: |
          read -ra patterns <<<"$GRAPHS"
          mkdir -p opscope-review
          status=0
          while IFS= read -r -d '' file; do
            if [[ $file == *.yaml ]] && ! git --literal-pathspecs grep --quiet '^opscope: [0-9]' HEAD^ HEAD -- "$file"; then
              continue
            fi
            kept="opscope-review/${file//\//_}"
            opscope diff --base HEAD^ --format github -o "$kept.html" -- "$file" || status=1
            opscope diff --base HEAD^ --format markdown --fail-on never \
              -o "$kept.png" -- "$file" >>"$GITHUB_STEP_SUMMARY" || status=1
          done < <(git diff -z --name-only --no-renames HEAD^ HEAD -- "${patterns[@]}")
          exit "$status"

      - uses: actions/upload-artifact@v4
        id: kept
        if: always()
        with:
          name: opscope-review
          path: opscope-review
          if-no-files-found: ignore

      - name: Link the pages from the summary
        if: always() && steps.kept.outputs.artifact-url
        env:
          ADDRESS: ${{ steps.kept.outputs.artifact-url }}
        run: echo "[Download the changes as pages]($ADDRESS), which open in any browser." >>"$GITHUB_STEP_SUMMARY"
