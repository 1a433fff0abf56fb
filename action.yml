name: Council review
description: A panel of models weighs each pull request against the repository's history, in one comment.
branding:
  icon: users
  color: purple

inputs:
  seats:
    description: Seats such as `anthropic` or `openai:MODEL`, split by commas or lines. By default, one for each key under `env`.
  chair:
    description: The seat that writes the verdict. By default, the fastest.
  mode:
    description: "`standard`, `quick` (opinions and tally only) or `deep` (always review, high effort)."
    default: standard
  max-cost:
    description: Refuse a deliberation that could cost more than this many US dollars.
  gate:
    description: "`true` fails the job unless the panel approves; `tripwires` fails it only on a tripped tripwire."
    default: "false"
  inline:
    description: Also put serious verified findings on their lines.
    default: "false"
  record:
    description: "`artifact`, `branch` (also commit to the pull request) or `merge` (also commit to the base after the merge)."
    default: artifact
  drafts:
    description: Review drafts too.
    default: "false"
  labels:
    description: Review only pull requests with one of these labels.
  skip-labels:
    description: Skip pull requests with one of these labels.
  paths:
    description: Review only if a changed file matches one of these paths or globs.
  skip-paths:
    description: Skip if every changed file matches one of these paths or globs.
  token:
    description: The token for comments, artifacts and pushes.
    default: ${{ github.token }}
  comment-author:
    description: The login that the token writes as.
    default: github-actions[bot]

outputs:
  verdict:
    description: "`approve`, `revise`, `reject` or `inconclusive`; `none` if no panel gave one; `skipped` if a filter applied."
    value: ${{ steps.council.outputs.verdict }}
  id:
    description: The decision's id.
    value: ${{ steps.council.outputs.id }}
  path:
    description: The folder on the runner that holds this verdict's record.
    value: ${{ steps.council.outputs.path }}
  artifact-name:
    description: The artifact's name.
    value: ${{ steps.council.outputs.artifact-name }}
  artifact-path:
    description: The folder on the runner that the artifact is made from.
    value: ${{ steps.council.outputs.artifact-path }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: ">=3.11 <3.15"
        update-environment: false

    # Both scripts leave the checkout and ignore PYTHON* variables, so that no module, uv.toml or
    # pyproject.toml of a pull request is read.
    - id: install
      name: Install council
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        cd "$(mktemp -d "$RUNNER_TEMP/council-XXXXXX")"
        unset ${!PYTHON@} VIRTUAL_ENV
        python="${BASE_PYTHON:-python3}"
        # Outside GitHub's own images, setup-python's build cannot start without its library path.
        if [ -n "$BASE_PYTHON" ]; then
          export LD_LIBRARY_PATH="${BASE_PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        uv="$(command -v uv)" || {
          "$python" -I -m pip install --quiet --disable-pip-version-check --only-binary :all: --target uv "uv>=0.8,<1"
          uv=uv/bin/uv
        }
        "$uv" venv --quiet --no-project --python "$python" env
        "$uv" pip install --quiet --python env --compile-bytecode "$GITHUB_ACTION_PATH"
        if [ -d env/Scripts ]; then scripts=Scripts; else scripts=bin; fi
        echo "python=$PWD/env/$scripts/python" >> "$GITHUB_OUTPUT"
        echo "library-path=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"

    # "Re-run all jobs" deletes the run's artifacts, so the cache keeps a spare copy for it.
    # Like any copy, that counts only if it has the hash in council's comment.
    - if: github.run_attempt != '1'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      continue-on-error: true
      with:
        path: ${{ runner.temp }}/council-record
        key: council-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: council-${{ github.run_id }}-

    - id: council
      name: Run council
      shell: bash
      env:
        INSTALLED_PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.library-path }}
        INPUT_SEATS: ${{ inputs.seats }}
        INPUT_CHAIR: ${{ inputs.chair }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_INLINE: ${{ inputs.inline }}
        INPUT_RECORD: ${{ inputs.record }}
        INPUT_DRAFTS: ${{ inputs.drafts }}
        INPUT_LABELS: ${{ inputs.labels }}
        INPUT_SKIP_LABELS: ${{ inputs.skip-labels }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SKIP_PATHS: ${{ inputs.skip-paths }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_COMMENT_AUTHOR: ${{ inputs.comment-author }}
      run: |
        cd "$RUNNER_TEMP"
        unset ${!PYTHON@}
        exec "$INSTALLED_PYTHON" -I -m council github

    # GitHub Enterprise Server does not support this version, which must not fail the review.
    - if: always() && steps.council.outputs.artifact-name != ''
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      continue-on-error: true
      with:
        name: ${{ steps.council.outputs.artifact-name }}
        path: ${{ steps.council.outputs.artifact-path }}
        include-hidden-files: true
        overwrite: true

    - if: always() && steps.council.outputs.artifact-name != ''
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      continue-on-error: true
      with:
        path: ${{ runner.temp }}/council-record
        key: council-${{ github.run_id }}-${{ github.run_attempt }}
