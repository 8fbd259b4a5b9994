{# Hands data to the `accord` command that ran this operation. #}
{% macro answer(data) %}
  {% do print('accord answer: ' ~ tojson(data)) %}
{% endmacro %}


{# For `accord import`: each resource's columns and, unless `most_values` is 0, a profile of its data. #}
{% macro describe(ids, most_values) %}
  {% for id in ids %}
    {% set node = graph.nodes.get(id) or graph.sources[id] %}
    {% set relation = source(node.source_name, node.name) if node.resource_type == 'source'
      else api.Relation.create(database=node.get('database'), schema=node.schema, identifier=node.alias) %}
    {# An adapter may turn a source into a file or a function call, which no catalog lists. #}
    {% set readable = relation.external | default(none) or accord.relation_exists(relation) %}
    {% set columns = [] %}
    {% for row in (run_query(accord.column_types_sql(relation, [])).rows if readable else []) %}
      {% do columns.append([row[0], row[1]]) %}
    {% endfor %}
    {% set profile = accord.profile(accord.readable(relation), columns, most_values) if most_values and columns else none %}
    {% do accord.answer({'id': id, 'adapter': adapter.type(), 'columns': columns, 'profile': profile}) %}
  {% endfor %}
{% endmacro %}


{% macro profile(relation, columns, most_values) %}
  {% set found = {'columns': {}} %}
  {% set patterns = accord.type_patterns() %}
  {% for batch in columns | batch(300) %}
    {% set measures = [] %}
    {% for name, type in batch %}
      {% set column = adapter.quote(name) %}
      {% set is_number = modules.re.fullmatch(patterns.number, type) %}
      {% set is_text = modules.re.fullmatch(patterns.string, type) %}
      {% do found.columns.update({name: {'is_text': is_text is not none}}) %}
      {% do measures.append([name, 'present', 'count(' ~ column ~ ')']) %}
      {% if is_number or is_text %}
        {% do measures.append([name, 'distinct', 'count(distinct ' ~ column ~ ')']) %}
      {% endif %}
      {% if is_number %}
        {% do measures.append([name, 'negative', 'count(case when ' ~ column ~ ' < 0 then 1 end)']) %}
      {% endif %}
    {% endfor %}
    {% set query %}
      select count(*) as row_count{% for measure in measures %}, {{ measure[2] }} as measure_{{ loop.index }}{% endfor %} from {{ relation }}
    {% endset %}
    {% set row = run_query(query).rows[0] %}
    {% do found.update(rows=row[0] | int) %}
    {% for name, measure, _ in measures %}
      {% do found.columns[name].update({measure: row[loop.index] | int}) %}
    {% endfor %}
  {% endfor %}

  {% for name, stats in found.columns.items() if stats.is_text and 0 < stats.distinct <= most_values %}
    {% set column = accord.as_text(adapter.quote(name)) %}
    {% set query = 'select distinct ' ~ column ~ ' as found from ' ~ relation ~ ' where ' ~ column ~ ' is not null order by 1' %}
    {% do stats.update({'values': run_query(query).columns[0].values() | map('string') | list}) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
