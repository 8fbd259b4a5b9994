name: Accord
description: Lints data contracts, checks the generated dbt YAML, and stops changes that would break consumers.
inputs:
  project-dir:
    description: The dbt project's folder.
    default: .
  base:
    description: The git ref to compare with. The default is the base of the pull request or merge group.
    default: ""
  approved-by:
    description: Teams that approve, beside those found in the reviews, with commas between them.
    default: ""
  manifest:
    description: dbt's manifest.json, to tell which models and exposures are affected.
    default: ""
  token:
    description: Reads the reviews and writes the comment.
    default: ${{ github.token }}
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  notify:
    description: Whether to tell the affected consumers' routes.
    default: "false"
  registry:
    description: check, to test the contracts against the schema registry, or push, to register them after a merge.
    default: ""
  registry-url:
    description: The schema registry's URL. Glue needs none.
    default: ""
runs:
  using: composite
  steps:
    - name: Install Accord
      id: install
      shell: bash
      env:
        EXTRAS: ${{ inputs.registry && '[glue]' || '' }}
      run: |
        python3 -I -m venv "$RUNNER_TEMP/accord"
        "$RUNNER_TEMP/accord/bin/pip" install --quiet "$GITHUB_ACTION_PATH$EXTRAS"
    - name: Check the contracts
      shell: bash
      env:
        DBT_PROJECT_DIR: ${{ inputs.project-dir }}
        ACCORD_INPUT_BASE: ${{ inputs.base }}
        ACCORD_INPUT_APPROVED_BY: ${{ inputs.approved-by }}
        ACCORD_INPUT_MANIFEST: ${{ inputs.manifest }}
        ACCORD_INPUT_TOKEN: ${{ inputs.token }}
        ACCORD_INPUT_COMMENT: ${{ inputs.comment }}
        ACCORD_INPUT_NOTIFY: ${{ inputs.notify }}
        ACCORD_INPUT_REGISTRY: ${{ inputs.registry }}
        ACCORD_INPUT_REGISTRY_URL: ${{ inputs.registry-url }}
      run: |
        "$RUNNER_TEMP/accord/bin/accord" action
