{# Hands data to the `accord` command that ran this operation. #}
{% macro answer(data) %}
  {% do print('accord answer: ' ~ tojson(data)) %}
{% endmacro %}


{# A node's relation, or none if the warehouse has no such thing. With `if_table`, a source must be a table. #}
{% macro relation_of(node, if_table=false) %}
  {% if node.resource_type != 'source' %}
    {% set found = adapter.get_relation(node.get('database'), node.schema, node.alias) %}
    {% if found is none and node.config.materialized == 'view' and accord.dialect().views_sql and not if_table
        and adapter.check_schema_exists(node.get('database'), node.schema) %}
      {% for row in run_query(accord.dialect_sql('views_sql', schema=node.schema)).rows
          if row[1] | lower == node.alias | lower %}
        {{ return(api.Relation.create(schema=node.schema, identifier=node.alias, type='view')) }}
      {% endfor %}
    {% endif %}
    {{ return(found) }}
  {% endif %}
  {% set relation = source(node.source_name, node.name) %}
  {# An adapter may turn a source into a file or a function call, which no catalog lists. #}
  {% set is_file = relation.external | default(none) or node.config.get('external_location') %}
  {% if if_table and is_file %}
    {{ return(none) }}
  {% elif if_table and accord.dialect().table_type_sql %}
    {# dbt's own way to look a relation up raises an error if its name is stored in another letter case. #}
    {% set kinds = run_query(accord.dialect_sql(
      'table_type_sql', catalog=relation.include(schema=false, identifier=false).render(),
      database=accord.text_literal(relation.database or ''), schema=accord.text_literal(relation.schema),
      table=accord.text_literal(relation.identifier)
    )).rows | map('first') | unique | list %}
    {{ return(relation if kinds == ['BASE TABLE'] else none) }}
  {% endif %}
  {% set stored = relation if is_file
    else adapter.get_relation(relation.database, relation.schema, relation.identifier) %}
  {{ return(relation if stored is not none and (not if_table or stored.is_table) else none) }}
{% endmacro %}


{#
  For `accord import`: each resource's columns and, with `limits`, a profile of its data. `typed` maps a resource's id
  to Jinja templates. Such a resource also gets its types as the adapter names them, and those templates rendered.
#}
{% macro describe(ids, typed, limits=none, queries=none) %}
  {% for id in ids %}
    {% set relation = '(\n' ~ queries[id] ~ '\n) accord_new' if queries and queries[id]
      else accord.relation_of(graph.nodes.get(id) or graph.sources[id]) %}
    {% set columns, types, rendered = [], {}, {} %}
    {% for row in ([] if relation is none else run_query(accord.column_types_sql(relation)).rows) %}
      {% do columns.append([row[0], row[1]]) %}
    {% endfor %}
    {% for column in (adapter.get_columns_in_relation(relation) if columns and id in typed else []) %}
      {% do types.update({column.name | lower: column.dtype}) %}
    {% endfor %}
    {% for template in (typed.get(id, []) if columns and render is defined else []) %}
      {% do rendered.update({template: render(template) | string}) %}
    {% endfor %}
    {% set profile = accord.profile(relation, columns, limits, id in limits.masked_ids)
      if limits and columns else none %}
    {% do accord.answer({
      'id': id, 'adapter': adapter.type(), 'columns': columns, 'types': types, 'rendered': rendered, 'profile': profile
    }) %}
  {% endfor %}
{% endmacro %}


{#
  Counts for each column, the `age` in seconds of a newest time, and the `values` of a text that has at most
  `limits.most_values`. A column that may be sensitive, by its name or under `masks_all`, gets only counts.
#}
{% macro profile(relation, columns, limits, masks_all) %}
  {% set rows = accord.rows_sql(relation) %}
  {% set found = {'columns': {}} %}
  {% set patterns = accord.type_patterns() %}
  {% for batch in columns | batch(300) %}
    {% set measures = [] %}
    {% for name, type in batch %}
      {% set column = adapter.quote(name) %}
      {% set is_number = accord.whole_match(patterns['number'], type) is not none %}
      {% set is_text = accord.whole_match(patterns['string'], type) is not none %}
      {% set is_time = accord.whole_match(patterns['date'] ~ '|' ~ patterns['timestamp'], type) is not none %}
      {% set is_masked = masks_all or name | lower in limits.masked_names
        or accord.whole_match(limits.masked_pattern, name | lower) is not none %}
      {% do found.columns.update({name: {'is_text': is_text, 'is_masked': is_masked}}) %}
      {% do measures.append([name, 'present', 'count(' ~ column ~ ')']) %}
      {% if is_number or is_text %}
        {% do measures.append([name, 'distinct', 'count(distinct ' ~ column ~ ')']) %}
      {% endif %}
      {% if is_number and not is_masked %}
        {% do measures.append([name, 'negative', 'count(case when ' ~ column ~ ' < 0 then 1 end)']) %}
      {% elif is_time and accord.dialect().times and not is_masked %}
        {% set age = accord.measured_age(accord.time_column_argument('profile', column, none, none), 'max') %}
        {#- Arithmetic on a placeholder such as `infinity` can raise an error. -#}
        {% set time = 'case when extract(year from ' ~ column ~ ') between 1900 and 2200 then ' ~ column ~ ' end' %}
        {% do measures.append([name, 'age', age.aggregate.replace('{0}', time)]) %}
      {% endif %}
    {% endfor %}
    {% set query %}
      select count(*) as row_count
        {%- for name, measure, sql in measures %}
        , {{ sql }} as measure_{{ loop.index }}
        {%- endfor %}
      from {{ rows }}
    {% endset %}
    {% set row = run_query(query).rows[0] %}
    {% do found.update({'rows': row[0] | string | int}) %}
    {% for name, measure, sql in measures %}
      {% set value = row[loop.index] %}
      {% do found.columns[name].update({measure: none if value is none else (value | string).split('.')[0] | int}) %}
    {% endfor %}
  {% endfor %}

  {% for name, stats in found.columns.items() if stats.is_text and not stats.is_masked
      and stats.distinct and stats.distinct <= limits.most_values %}
    {% set text = accord.as_text(adapter.quote(name)) %}
    {% set query %}
      select distinct {{ text }} as found
      from {{ rows }}
      where {{ text }} is not null
      order by 1
    {% endset %}
    {% do stats.update({'values': run_query(query).columns[0].values() | map('string') | list}) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
