{# Hands data to the `accord` command that ran this operation. #}
{% macro answer(data) %}
  {% do print('accord answer: ' ~ tojson(data)) %}
{% endmacro %}


{# A node's relation, or none if the warehouse has no such thing. With `if_table`, a source must be a table. #}
{% macro relation_of(node, if_table=false) %}
  {% if node.resource_type != 'source' %}
    {{ return(adapter.get_relation(node.get('database'), node.schema, node.alias)) }}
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
  For `accord import`: each resource's columns and, unless `most_values` is 0, a profile of its data. By resource,
  `masked` has the columns whose values must not be read, in lower case.
#}
{% macro describe(ids, most_values, queries=none, masked=none) %}
  {% for id in ids %}
    {% set relation = '(\n' ~ queries[id] ~ '\n) accord_new' if queries and queries[id]
      else accord.relation_of(graph.nodes.get(id) or graph.sources[id]) %}
    {% set columns = [] %}
    {% for row in ([] if relation is none else run_query(accord.column_types_sql(relation)).rows) %}
      {% do columns.append([row[0], row[1]]) %}
    {% endfor %}
    {% set profile = accord.profile(relation, columns, most_values, (masked or {}).get(id, []))
      if most_values and columns else none %}
    {% do accord.answer({'id': id, 'adapter': adapter.type(), 'columns': columns, 'profile': profile}) %}
  {% endfor %}
{% endmacro %}


{% macro profile(relation, columns, most_values, masked) %}
  {% set rows = accord.rows_sql(relation) %}
  {% set found = {'columns': {}} %}
  {% set patterns = accord.type_patterns() %}
  {% for batch in columns | batch(300) %}
    {% set measures = [] %}
    {% for name, type in batch %}
      {% set column = adapter.quote(name) %}
      {% set is_number = accord.whole_match(patterns['number'], type) is not none %}
      {% set is_text = accord.whole_match(patterns['string'], type) is not none %}
      {% do found.columns.update({name: {'is_text': is_text}}) %}
      {% do measures.append([name, 'present', 'count(' ~ column ~ ')']) %}
      {% if is_number or is_text %}
        {% do measures.append([name, 'distinct', 'count(distinct ' ~ column ~ ')']) %}
      {% endif %}
      {% if is_number %}
        {% do measures.append([name, 'negative', 'count(case when ' ~ column ~ ' < 0 then 1 end)']) %}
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
      {% do found.columns[name].update({measure: row[loop.index] | string | int}) %}
    {% endfor %}
  {% endfor %}

  {% for name, stats in found.columns.items() if stats.is_text and stats.distinct and stats.distinct <= most_values
      and name | lower not in masked %}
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
