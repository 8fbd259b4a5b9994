{% macro array_items_rule(column, bounds, distinct) %}
  {% set breaches = [accord.outside_bounds('array_items', accord.array_size(column), bounds)] if bounds else ['1 = 0'] %}
  {% if distinct %}
    {% do breaches.append(accord.array_has_repeats(column)) %}
  {% endif %}
  {{ return({'check': 'array_items', 'violation': '(' ~ breaches | join(' or ') ~ ')', 'limits': accord.describe_bounds(bounds)}) }}
{% endmacro %}


{# For a column such as lines[].sku, a row offends if any of its items does. #}
{% macro for_any_item(column_name, violation) %}
  {% set found = namespace(violation=violation) %}
  {% set arrays = accord.requoted(column_name).split('[]')[:-1] %}
  {% for array in arrays | reverse %}
    {% set outer = '' if loop.last else 'accord_item_' ~ loop.revindex0 %}
    {% set found.violation = accord.any_item(outer ~ array, 'accord_item_' ~ loop.revindex, found.violation) %}
  {% endfor %}
  {{ return(found.violation) }}
{% endmacro %}
