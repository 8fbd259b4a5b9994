{#
  The candidate: what a model's table would hold once the staged rows are published.

  rows     all those rows, as a relation or a subquery with an alias
  written  a subset of `rows` that includes every row which the build writes, or none if that is not known
  typed    a table with the same columns and types as `rows`
  stored   the model's table, if `rows` reads it
#}

{# If the strategy only appends or replaces rows by key, the candidate is a query. Otherwise it needs `rehearse`. #}
{% macro candidate(staged) %}
  {% set partitioning = config.get('partition_by') if accord.dialect().partitions_by_arrival else none %}
  {% set unstored = partitioning.field | lower if (partitioning or {})['time_ingestion_partitioning'] else none %}
  {% set kept = [] %}
  {% for name in (accord.column_names(staged) if unstored else []) if name | lower != unstored %}
    {% do kept.append(adapter.quote(name)) %}
  {% endfor %}
  {% set as_stored = '(select ' ~ kept | join(', ') ~ ' from ' ~ staged ~ ') accord_stored' if kept else staged %}
  {% if not is_incremental() %}
    {{ return({'rows': as_stored, 'written': as_stored, 'typed': as_stored, 'stored': none}) }}
  {% endif %}
  {% set strategy = accord.incremental_strategy() %}
  {% set old, new = adapter.get_columns_in_relation(this), {} %}
  {% for column in adapter.get_columns_in_relation(staged) if column.name | lower != unstored %}
    {% do new.update({column.name | lower: column}) %}
  {% endfor %}

  {% set names, changed = [], [] %}
  {% for column in old %}
    {% set given = new.pop(column.name | lower, none) %}
    {% do names.append(adapter.quote(column.name)) %}
    {% if given is none or (given.dtype != column.dtype and not (given.is_string() and column.is_string())) %}
      {% do changed.append(column.name) %}
    {% endif %}
  {% endfor %}
  {% set gains_columns = new and (config.get('on_schema_change') or 'ignore') | string != 'ignore' %}
  {% if not strategy.is_plain or changed or gains_columns %}
    {{ return(accord.rehearse(staged, as_stored, strategy, old)) }}
  {% endif %}

  {# Adapters differ in how they treat a NULL key, or a key that is twice in a merge. Such rows need `rehearse`. #}
  {% set odd_keys %}
    select count(*) as odd_keys
    from (
      select {{ strategy.key | join(', ') }} from {{ staged }}
      {%- if strategy.name == 'merge' %}
      group by {{ strategy.key | join(', ') }} having count(*) > 1
      union all
      select {{ strategy.key | join(', ') }} from {{ staged }}
      {%- endif %}
      where ({{ strategy.key | join(') is null or (') }}) is null
    ) accord_odd
  {% endset %}
  {% if strategy.key and run_query(odd_keys).rows[0][0] > 0 %}
    {{ return(accord.rehearse(staged, as_stored, strategy, old)) }}
  {% endif %}

  {% set rows -%}
    (
      {{ accord.stored_rows_sql(this, names, staged, strategy, are_touched=false) }}
      union all
      select {{ names | join(', ') }} from {{ staged }}
    ) accord_candidate
  {%- endset %}
  {{ return({'rows': rows, 'written': staged, 'typed': this, 'stored': this}) }}
{% endmacro %}


{#
  The running model's strategy.

  name           as in its config
  touches        which stored rows it can change: none, those with a new row's `key`, those in a batch's window, or any
  by             the config that gives that key, if one does
  is_own         whether the project defines the strategy or the materialization itself
  is_plain       whether it inserts the new rows as they are, after deleting only the stored rows that have their keys
  shows_written  whether the rows that it writes can be told from the rest
#}
{% macro incremental_strategy() %}
  {% set dialect, name = accord.dialect(), config.get('incremental_strategy') or 'default' %}
  {% set plain = ('default', 'append', 'merge', 'delete+insert') %}
  {% set overwriting = ('insert_overwrite', 'microbatch', 'replace_where') %}
  {% set is_own = accord.audited_build().own_strategy or accord.has_own_materialization()
    or (name not in plain and name not in overwriting) %}
  {% set stated = [] %}
  {% for option in model.config if model.config[option] %}
    {% do stated.append(option) %}
  {% endfor %}
  {% set predicates = config.get('predicates') or config.get('incremental_predicates') %}
  {% set is_free = is_own or (predicates and this.identifier | lower in predicates | string | lower)
    or stated | select('in', ('merge_clauses', 'merge_on_using_columns', 'not_matched_by_source_action')) | list %}
  {% set has_options = predicates
    or modules.re.search('(?m)^(?:merge|skip|matched|not_matched)_', stated | join('\n')) %}

  {% set ways = {
    'default': none if dialect.appends_by_default else 'unique_key', 'append': none, 'merge': 'unique_key',
    'delete+insert': 'unique_key', 'microbatch': dialect.microbatch_by, 'insert_overwrite': dialect.overwrites_by,
  } %}
  {% set by = ways[name] if name in ways else 'any' %}
  {% set key = (config.get(by) or []) if by in ('unique_key', 'partition_by') else [] %}
  {% set partitions = (config.get('properties') or {})['partitioned_by'] if dialect.overwrite_setting_sql else none %}
  {% if partitions and name in ('default', 'append') %}
    {% set setting = run_query(accord.dialect_sql('overwrite_setting_sql', catalog=this.database | lower)) %}
    {% for row in setting.rows if row[1] | upper == 'OVERWRITE' %}
      {% set names = modules.re.findall("'([^']+)'", partitions) %}
      {{ return({
        'name': name, 'key': names, 'touches': 'key', 'is_own': is_own, 'by': 'partitioned_by',
        'is_plain': not is_free, 'shows_written': not is_own,
      }) }}
    {% endfor %}
  {% endif %}
  {% if key is string %}
    {# dbt also accepts several columns in one string, such as "id, day". #}
    {% set key = [key] if '(' in key or "'" in key else key.split(',') %}
  {% endif %}
  {% set is_free = is_free or (dialect.pseudo_columns and modules.re.search(dialect.pseudo_columns, key | join(' '))) %}
  {# A query can't compare one of Iceberg's hidden partitions, such as `days(seen)`. #}
  {% set is_hidden = by == 'partition_by' and '(' in key | join %}
  {% set touches = 'any' if is_free or is_hidden else 'key' if key else none if by == 'unique_key'
    else 'any' if by == 'partition_by' else by %}
  {{ return({
    'name': name, 'key': key, 'touches': touches, 'is_own': is_own, 'by': by,
    'is_plain': name in plain and not (is_free or has_options),
    'shows_written': touches != 'any' or (name in overwriting and not is_own),
  }) }}
{% endmacro %}


{# A query for the stored rows that the strategy could change or, with `are_touched=false`, for the other rows. #}
{% macro stored_rows_sql(relation, columns, staged, strategy, are_touched) -%}
  {%- set keys, matches, nulls = [], [], [] -%}
  {%- for part in (strategy.key if strategy.touches == 'key' else []) -%}
    {%- do keys.append(part ~ ' as accord_key_' ~ loop.index) -%}
    {%- do matches.append('accord_new.accord_key_' ~ loop.index ~ ' = accord_old.accord_key_' ~ loop.index) -%}
    {%- do nulls.append('accord_old.accord_key_' ~ loop.index ~ ' is null') -%}
  {%- endfor -%}
  {%- set select -%}
    select {{ columns | join(', ') }}
    from (select {{ (['accord_rows.*'] + keys) | join(', ') }} from {{ accord.rows_sql(relation) }}) accord_old
  {%- endset -%}

  {{ select }}
  {%- if keys %}
  where {{ 'not' if not are_touched }} exists (
    select 1 from (select {{ keys | join(', ') }} from {{ staged }}) accord_new where {{ matches | join(' and ') }}
  )
    {%- if are_touched %}
  union all
  {{ select }}
  where {{ nulls | join(' or ') }}
    {%- elif not strategy.is_plain %}
    and not ({{ nulls | join(' or ') }})
    {%- endif %}
  {%- elif strategy.touches == 'window' %}
    {#- The days around the batch allow for any time zone. #}
    {%- set time, day, ends = config.get('event_time'), 86400000000, [] %}
    {%- for end, margin in ((model.batch.event_time_start, 0 - day), (model.batch.event_time_end, 2 * day)) %}
      {%- do ends.append(accord.moment_text(accord.parse_moment((end | string)[:10], 'UTC') + margin)[:10]) %}
    {%- endfor %}
    {%- set is_near = time ~ " >= cast('" ~ ends[0] ~ "' as date) and " ~ time ~ " < cast('" ~ ends[1] ~ "' as date)" %}
  where {{ is_near if are_touched else 'not (' ~ is_near ~ ') or ' ~ time ~ ' is null' }}
  {%- elif are_touched != (strategy.touches == 'any') %}
  where 1 = 0
  {%- endif %}
{%- endmacro %}
