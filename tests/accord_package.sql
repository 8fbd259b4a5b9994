-- Written by `accord generate` from a contract. Edit that, not this file.
-- This test never runs. It stops dbt while it parses, if the package is too old for the YAML.
{% if accord is not defined or accord.share_pass is not defined %}
  {% do exceptions.raise_compiler_error(
    "accord: this project's YAML has format 3, and the accord package is missing"
    ~ ' or too old for it. Give the package in packages.yml the version of `accord --version`,'
    ~ ' and run `dbt deps`.'
  ) %}
{% endif %}
{{ config(enabled=false) }}
select 1
