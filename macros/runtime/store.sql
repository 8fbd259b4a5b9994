{#
  The store: the state that the nodes of one run share. dbt offers no such place, but every node sees one `graph`. The
  graph can outlive a run, as under dbtRunner, so each invocation has a store of its own. Whatever is missing from the
  store counts as not checked, and `finish_run` fails a run that lost it.

  run                what is worked out once: the `dialect`, the generated `tests` on each resource, what is
                     `upstream` of contracts, each resource's `children`, and the date `today`
  descendants        by resource: the models and snapshots downstream of it
  apart              by test: `idle` or `quiet`, as `tests_apart` has settled
  started            by id: the resources whose start this run has recorded in the history
  tests              by test: its `results`, or else its `rule` and any `query` that gives them
  measured           by rule: its `results` from a shared scan, the `relation` scanned, and the node that it was
                     `measured_by`
  claims             by rule: the test or the model that has set out to measure it
  final_tables       by model: true once no hook is left that could change its table
  audits             by model: the `hooks` that each batch needs, and its `builds`, which `audited_build` describes
  staged_tables      by name: the staged tables that are not temporary, and must still be dropped
  old_views          by blocked view: its `definition` as the run began, and the `query` that gives that
  open_replacements  by model: true while the transaction of `keep_rows` is open
  hook_results       by model: the results of `block`
  stopped_builds     by model: the `reason` and the `message` with which Accord stopped its build
  refused_batches    by microbatch model: the same, for a batch that a constraint is sure to refuse
  lost_marks         by incremental model with `new_rows`: why its high-water marks no longer hold
  splits             by quarantine model: its `query`, the `judged` rows behind that, and any table `handed` to it
  own_tables         by name: the columns that one of Accord's tables is `missing`
  warehouse_answers  by question: the answer to a query that a run sends only once, such as a type's name
#}
{% macro store() %}
  {% set found = (graph['accord_stores'] or {})[invocation_id] if execute else none %}
  {% if found %}
    {{ return(found) }}
  {% endif %}
  {% set empty = {
    'run': {}, 'tests': {}, 'measured': {}, 'claims': {}, 'final_tables': {}, 'audits': {}, 'staged_tables': {},
    'old_views': {}, 'open_replacements': {}, 'hook_results': {}, 'stopped_builds': {}, 'lost_marks': {},
    'splits': {}, 'started': {}, 'own_tables': {}, 'refused_batches': {}, 'warehouse_answers': {},
    'descendants': {}, 'apart': {},
  } %}
  {# While dbt parses, the graph does not exist yet. #}
  {% set stores = graph.setdefault('accord_stores', {}) if execute else {} %}
  {% for earlier in stores | list if earlier != invocation_id %}
    {% do stores.pop(earlier, none) %}
  {% endfor %}
  {{ return(stores.setdefault(invocation_id, empty)) }}
{% endmacro %}


{#
  Stores a value under a key in one `shelf` of the store, such as 'run', and returns the stored value. With
  `replace=false`, an earlier value stays and is returned.
#}
{% macro remember(shelf, key, value, replace=true) %}
  {% do accord.store()[shelf].update({key: value}) if replace else accord.store()[shelf].setdefault(key, value) %}
  {% set kept = accord.store()[shelf].get(key) %}
  {% if kept is none %}
    {% do accord.refuse_without_store() %}
  {% endif %}
  {{ return(kept) }}
{% endmacro %}


{% macro refuse_without_store() %}
  {% do accord.refuse('store', 'dbt ' ~ dbt_version ~ ' does not let Accord keep results through a run, so this run'
    ~ " is not checked and keeps no baseline. Use a dbt version that Accord's manual lists, or upgrade Accord.") %}
{% endmacro %}
