name: accord
version: 0.1.0
config-version: 2
require-dbt-version: [">=1.8.0", "<3.0.0"]

# The example is read only under its own profile, so it never enters a project that installs Accord.
profile: accord_example_shop
model-paths: ["{{ 'models' if target.profile_name == 'accord_example_shop' else 'macros/no_models' }}"]
macro-paths: [macros]

# Stops dbt v2 from building on YAML that is safe only on dbt 1, where this hook is switched off.
on-run-start:
  - "{{ config(enabled=false) if dbt_version.startswith('1.') else accord.start_run() }}"

# Sends no query unless the run measured something.
on-run-end:
  - "{{ accord.finish_run(results) }}"
