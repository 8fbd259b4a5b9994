name: accord
version: 0.2.0
config-version: 2
require-dbt-version: [">=1.8.0", "<3.0.0"]

# The example is read only under its own profile, so it never enters a project that installs Accord.
profile: accord_example_shop
model-paths: ["{{ 'models' if target.profile_name == 'accord_example_shop' else 'macros/no_models' }}"]
test-paths: ["{{ 'tests' if target.profile_name == 'accord_example_shop' else 'macros/no_models' }}"]
macro-paths: [macros]

# Stops the run if the package can't honour the generated YAML, and records its start if it touches a contract.
on-run-start:
  - "{{ accord.start_run() }}"

# Sends no query unless the run touched a contract or measured something.
on-run-end:
  - "{{ accord.finish_run(results) }}"
