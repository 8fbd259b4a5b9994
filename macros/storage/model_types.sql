{# (name, type in lower case) of the columns of the running model's query. It avoids reading rows where it can. #}
{% macro model_types() %}
  {% set dialect = accord.dialect() %}
  {% set header = (config.get('sql_header') or '') if dialect.takes_header else '' %}
  {% set query = modules.re.sub('[;\\s]+$', '', compiled_code) %}
  {% if header and dialect.has_sessions %}
    {# Send the header once, since the session keeps what it creates. After the build, it has been sent already. #}
    {% do run_query(header ~ '\nselect 1 as one') if load_result('main') is none %}
    {% set header = '' %}
  {% endif %}
  {% set before, options, tag = accord[dialect.own_macros.staging](query) if 'staging' in dialect.own_macros
    else ['', '', none] %}
  {% set is_top_level = dialect.top_level_only and modules.re.search(dialect.top_level_only, query) %}

  {# If the query can't be a plain subquery, an empty table is created from it, and that table's columns are read. #}
  {% set table = accord.scratch_relation('columns') if header or before | trim or is_top_level else none %}
  {% if table is not none %}
    {% do run_query('drop table if exists ' ~ table) %}
    {% call statement('accord_columns', auto_begin=true) %}
      {{ before }}
      {{ header }}
      create table {{ table }} {{ options or dialect.staging_options or dialect.table_options }} as
      {%- if not is_top_level %}
      select * from (
        {{ query }}
      ) accord_query limit 0
      {%- else %}
      {%- set own_limit = '(?i)\\b(?:(?:limit|offset)\\s+(?:[0-9]+|all)\\s*)+(?:--[^\\n]*(?:\\n|$)\\s*)*$' %}
      {%- set unlimited = modules.re.sub(own_limit, '', query) %}
      {{ unlimited }}
      {#- Redshift takes no `limit` beside a `top`, and a second `limit` is an error anywhere. #}
      {{ '' if modules.re.search('(?i)\\btop\\s+[0-9]|\\blimit\\s+[0-9][^()]*$', unlimited) else 'limit 0' }}
      {%- endif %}
    {% endcall %}
    {% do tag(table, model.columns) if tag %}
    {% set query = 'select * from ' ~ table %}
  {% endif %}
  {% set types = accord.query_types(query) %}
  {% if types is none %}
    {% set types = run_query(accord.column_types_sql('(\n' ~ query ~ '\n) accord_new')).rows | map('list') | list %}
  {% endif %}
  {% do run_query('drop table ' ~ table) if table is not none %}
  {{ return(types) }}
{% endmacro %}
