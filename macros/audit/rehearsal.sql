{#
  Works out the candidate for any strategy, by running the adapter's own SQL on a trial table. The trial table is a
  clone where clones cost nothing, and otherwise a copy of the rows that the strategy can touch. `old` lists the stored
  columns, and `as_stored` is the staged rows without any column that the table does not keep.
#}
{% macro rehearse(staged, as_stored, strategy, old) %}
  {% set dialect, build, strategy = accord.dialect(), accord.audited_build(), dict(strategy, is_plain=false) %}
  {% set names = [] %}
  {% for column in old %}
    {% do names.append(adapter.quote(column.name)) %}
  {% endfor %}
  {% set unclonable = [] %}
  {% for key in dialect.not_cloned_under if config.get(key) %}
    {% do unclonable.append(key) %}
  {% endfor %}
  {% set is_clone = dialect.clone and not (build.is_protected or unclonable) %}
  {% set partitions = config.get('partition_by') if strategy.by == 'partition_by' %}
  {% set needs_clone = strategy.name == 'insert_overwrite' and strategy.by == 'any' and dialect.overwrite_needs_clone %}
  {% if needs_clone and not is_clone %}
    {% do accord.refuse('audit', "the rows that `insert_overwrite` would leave can't be worked out for " ~ model.name
      ~ ', since its table cannot be cloned. Nothing was built. Use `on_breach: fail` without `new_rows`.') %}
  {% endif %}
  {% set layout = dialect.trial_options and dialect.trial_options.format(config.get('file_format') or 'parquet')
    ~ (' partitioned by (' ~ strategy.key | join(', ') ~ ')' if partitions else '') %}
  {% set touched = none if is_clone else accord.stored_rows_sql(this, names, staged, strategy, are_touched=true) %}
  {% set trial = accord.stage('trial', touched, layout=layout) %}
  {% set shape = accord.stage('shape', 'select * from ' ~ as_stored ~ ' limit 0') if as_stored is string else staged %}

  {# From here on, `redirect` replaces the model's table by the trial table in every statement. #}
  {% do build.update(trial=trial) %}
  {% do adapter.expand_target_column_types(from_relation=staged, to_relation=trial) %}
  {% set on_change = incremental_validate_on_schema_change(config.get('on_schema_change'), default='ignore') %}
  {% set given = config.get('predicates') or config.get('incremental_predicates') %}
  {% set predicates, qualifier = [], '(?i)(?<![\\w."`])["`]?' ~ accord.regex_for(this.identifier) ~ '["`]?(?=[.])' %}
  {% for predicate in ([given] if given is string else given or []) %}
    {% do predicates.append(modules.re.sub(qualifier, trial.identifier, predicate)) %}
  {% endfor %}
  {% set arguments = {
    'target_relation': trial, 'temp_relation': staged, 'unique_key': config.get('unique_key'),
    'dest_columns': process_schema_changes(on_change, shape, trial) or adapter.get_columns_in_relation(trial),
    'incremental_predicates': predicates[0] if given is string else predicates or none,
  } %}
  {% set own = accord[dialect.own_macros.strategy_sql](strategy.name, arguments)
    if 'strategy_sql' in dialect.own_macros %}
  {% set sql = own or adapter.get_incremental_strategy_macro(context, strategy.name)(arguments) %}
  {% for text in ([sql] if sql is string else sql) %}
    {#
      Refuse a project's own strategy if it writes to another table too, since that table would keep the trial's rows.
    #}
    {% set sent, others = accord.redirect(text, none) | lower, [] %}
    {% set writes = '\\b(?:(?:insert|merge)\\s+into|delete\\s+from|update|truncate(?:\\s+table)?)\\s+([\\w."`]+)' %}
    {% for name in (modules.re.findall(writes, modules.re.sub('--.*', '', sent)) if strategy.is_own else []) %}
      {% set is_scratch = modules.re.search('create [\\w ]*table\\s+' ~ accord.regex_for(name), sent) %}
      {% do others.append(name) if not (is_scratch or name == 'set' or 'accord_' in name) %}
    {% endfor %}
    {% if others or trial.identifier | lower not in sent %}
      {% do accord.refuse('audit', 'the strategy of ' ~ model.name ~ ' writes to ' ~ (others + ['another table'])[0]
        ~ ", so it can't be tried. Nothing was built. Have it write only to `target_relation`, and move the rest"
        ~ ' to a post-hook.') %}
    {% endif %}
    {% call statement('accord_rehearse', auto_begin=true) %}{{ text }}{% endcall %}
  {% endfor %}
  {% do build.update(trial=none) %}

  {% if strategy.touches == 'any' %}
    {{ return({'rows': trial, 'written': staged if strategy.shows_written else none, 'typed': trial, 'stored': none}) }}
  {% endif %}

  {# The untouched rows are cast to the columns that the trial table has after `on_schema_change`. #}
  {% set types, kept, names = {}, [], [] %}
  {% for column in old %}
    {% do types.update({column.name | lower: column.dtype}) %}
  {% endfor %}
  {% for column in adapter.get_columns_in_relation(trial) %}
    {% set name, was = adapter.quote(column.name), types.get(column.name | lower) %}
    {% do names.append(name) %}
    {% do kept.append(name if was == column.dtype
      else 'cast(' ~ (name if was else 'null') ~ ' as ' ~ column.data_type ~ ') as ' ~ name) %}
  {% endfor %}
  {% if is_clone %}
    {% set merged = accord.stored_rows_sql(trial, names, staged, strategy, are_touched=true) %}
    {% set written = '(' ~ merged ~ ') accord_written' if strategy.touches == 'key' else staged %}
    {{ return({'rows': trial, 'written': written, 'typed': trial, 'stored': none}) }}
  {% endif %}
  {% set rows -%}
    (
      {{ accord.stored_rows_sql(this, kept, staged, strategy, are_touched=false) }}
      union all
      select {{ names | join(', ') }} from {{ trial }}
    ) accord_candidate
  {%- endset %}
  {{ return({'rows': rows, 'written': trial, 'typed': trial, 'stored': this}) }}
{% endmacro %}
