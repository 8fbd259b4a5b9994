{# Tables that hold a model's rows while they are checked. They are temporary wherever the warehouse allows. #}

{#
  Stores the rows of `query` in a new table, and returns that. Without a query, it clones the model's table.

  is_models  whether the query is the model's own, which may need its `sql_header`
  is_lasting whether another model must be able to read it
  layout     what follows the table's name, in place of the dialect's `staging_options`
#}
{% macro stage(purpose, query, is_models=false, is_lasting=false, layout=none) %}
  {% set dialect, build, to_drop = accord.dialect(), accord.audited_build(), accord.store().staged_tables %}
  {% set is_temporary = not is_lasting and (dialect.stages_temporarily or build.is_protected) %}

  {#
    Runs alternate between two fixed names. So a killed run's table is found and dropped, and no run reads a table that
    another run has filled.
  #}
  {% set free = [] %}
  {% for name in (accord.scratch_relation(purpose), accord.scratch_relation(purpose ~ '_again')) %}
    {% if load_cached_relation(name) is none %}
      {% do free.append(name) %}
    {% else %}
      {% do to_drop.update({name | string: name}) %}
      {% do accord.send('drop table if exists ' ~ name) %}
    {% endif %}
  {% endfor %}
  {% set table = (free + [accord.scratch_relation(purpose)])[0] %}
  {% if is_temporary %}
    {% set own = 'accord_' ~ purpose ~ '_' ~ local_md5(model.unique_id ~ invocation_id ~ model.get('batch'))[:16] %}
    {% set table = table.incorporate(path={'identifier': own}) if dialect.temporary_in_schema
      else api.Relation.create(identifier=own, type='table') %}
  {% else %}
    {% do accord.send('drop table if exists ' ~ table) if table | string in to_drop and free %}
    {% do to_drop.update({table | string: table}) %}
  {% endif %}

  {% set before, options, tag = accord[dialect.own_macros.staging](query) if 'staging' in dialect.own_macros
    else ['', '', none] %}
  {% call statement('accord_stage', auto_begin=true) %}
    {{ before }}
    {{ (config.get('sql_header') or '') if is_models and dialect.takes_header }}
    create {{ 'temporary' if is_temporary else dialect.staging_kind }} table {{ table }}
    {%- if query is none %}
    {{ dialect.clone }} {{ this }} {{ options }}
    {%- else %}
    {{ '' if is_temporary else layout or options or dialect.staging_options or dialect.table_options }} as
    {{ query }}
    {%- endif %}
  {% endcall %}
  {% do build.tables.append(table) if not is_lasting %}
  {% if not build.is_redirected %}
    {% do accord.refuse('audit', model.name ~ " needs the project's macro `statement` to call `accord.redirect`."
      ~ ' Nothing was built. Run `accord generate`.') %}
  {% endif %}
  {% do tag(table, model.columns) if tag %}
  {% do build.update(sent_header=config.get('sql_header')) if is_models and is_temporary %}
  {{ return(table) }}
{% endmacro %}


{# Drops staged tables. No hook runs after a model's error, so `finish_run` calls this too. #}
{% macro drop_staged(tables) %}
  {% for table in tables | list %}
    {% set says_temporary = accord.dialect().drop_says_temporary and not table.schema %}
    {% do accord.send(('drop temporary table ' if says_temporary else 'drop table if exists ') ~ table) %}
    {% do accord.store().staged_tables.pop(table | string, none) %}
  {% endfor %}
{% endmacro %}
