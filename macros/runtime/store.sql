{#
  The store: all that must last from one node of a run to another. dbt offers no such place, but every node
  sees one `graph`. That can outlive a run, as under dbtRunner, so each invocation has a store of its own.

  Whatever is missing from the store counts as not checked, and `finish_run` fails a run that lost it.
#}
{% macro store() %}
  {% set stores = graph.setdefault('accord_stores', {}) %}
  {% if invocation_id not in stores %}
    {% for earlier in stores | list if earlier != invocation_id %}
      {% do stores.pop(earlier, none) %}
    {% endfor %}
    {% do stores.setdefault(invocation_id, {
      'tests': {},
      'waiting_rules': {},
      'hook_results': {},
      'checked_rules': {},
      'stopped_builds': {},
      'rebuilt_tables': {},
      'clocks': {},
      'warehouse_answers': {},
      'outside_contracts': {},
    }) %}
  {% endif %}
  {{ return(stores[invocation_id]) }}
{% endmacro %}


{#
  Keeps a value, and returns the one that is kept: unless `replace` is true, the first. The shelves are:

  tests              by test: its `rule`, and its `results` or else the `query` that gives them
  waiting_rules      by model: the rules and the transaction that `block_start` leaves for `block_end`
  hook_results       by model: the results of `block`
  checked_rules      by model: the names of the rules that `block` has checked on the rows as they now are
  stopped_builds     by model: why Accord stopped its build
  rebuilt_tables     by incremental model with `new_rows`: true if this run has built its table anew
  clocks             by quarantine model, and by the relation that it splits: the moment that is "now"
  warehouse_answers  by question: what is asked only once, such as a type's name
  outside_contracts  under `all`: the contracts on packages' resources
#}
{% macro remember(shelf, key, value, replace=true) %}
  {% if replace %}
    {% do accord.store()[shelf].update({key: value}) %}
  {% else %}
    {% do accord.store()[shelf].setdefault(key, value) %}
  {% endif %}
  {% set kept = accord.recall(shelf, key) %}
  {% if kept is none %}
    {% do accord.refuse_without_store() %}
  {% endif %}
  {{ return(kept) }}
{% endmacro %}


{# The value, or none. While dbt parses, there is no graph to ask. #}
{% macro recall(shelf, key) %}
  {{ return(accord.store()[shelf].get(key) if execute else none) }}
{% endmacro %}


{% macro refuse_without_store() %}
  {% do accord.refuse('store', 'dbt ' ~ dbt_version ~ ' does not let Accord keep results through a run, so this run'
    ~ " is not checked and keeps no baseline. Use a dbt version that Accord's manual lists, or upgrade Accord.") %}
{% endmacro %}
