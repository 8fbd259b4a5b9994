name: Accord
description: Lints data contracts, checks the generated dbt YAML, and stops unannounced breaking changes.
inputs:
  project-dir:
    description: The dbt project's folder.
    default: .
  base:
    description: The git ref to compare with. The default is the pull request's base branch.
    default: ""
  approved-by:
    description: Teams that approve a breaking change, with commas between them.
    default: ""
  manifest:
    description: dbt's manifest.json, to name downstream models and exposures.
    default: ""
runs:
  using: composite
  steps:
    - name: Install Accord
      id: install
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/accord"
        "$RUNNER_TEMP/accord/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the contracts
      shell: bash
      env:
        DBT_PROJECT_DIR: ${{ inputs.project-dir }}
        BASE: ${{ inputs.base }}
        APPROVED_BY: ${{ inputs.approved-by }}
        MANIFEST: ${{ inputs.manifest }}
      run: |
        accord="$RUNNER_TEMP/accord/bin/accord"
        "$accord" lint --format github
        status=0
        "$accord" generate --check --format github || status=$?
        base="${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}"
        if [ -z "$base" ]; then
          echo "::notice::This is no pull request and no base is given, so no versions are compared."
          exit "$status"
        fi
        options=(--base="$base" --approved-by="$APPROVED_BY" ${MANIFEST:+--manifest="$MANIFEST"})
        "$accord" diff "${options[@]}" --format github || status=$?
        "$accord" diff "${options[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY" || status=$?
        exit "$status"
