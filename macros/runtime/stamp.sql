{#
  `enforcement.stamp`: writes the contract's name, version and fingerprint on a relation that the run has built. That is
  left to the run's end, since on most warehouses `persist_docs` replaces the comment after a model's last hook.
#}
{% macro stamp_relation(resource) %}
  {% set relation = accord.relation_of(resource.node) %}
  {# Spark's adapter caches a new incremental table without its `type`. #}
  {% set kind = (relation.type or 'table') | string if relation is not none else none %}
  {% if kind not in ('table', 'view') %}
    {{ return(none) }}
  {% endif %}
  {% set name, version = modules.re.sub('\\s', ' ', resource.contract), resource.contract_version %}
  {% set transaction = accord.open_transaction(relation) %}

  {% if accord.dialect().comment_sql %}
    {% set query = accord.dialect_sql(
      'comment_sql',
      qualified=accord.text_literal(relation.include(database=false).render()),
      catalog=relation.include(schema=false, identifier=false).render(),
      dataset=relation.include(identifier=false).render(),
      database=accord.text_literal(relation.database or ''),
      schema=accord.text_literal(relation.schema),
      table=accord.text_literal(relation.identifier)
    ) %}
    {% set as_text = dbt.concat(["'='", "coalesce(stored, '')"]) %}
    {% set found = run_query('select ' ~ as_text ~ ' as found_comment from (' ~ query ~ ') accord_comments') %}
    {% set stored = found.rows[0][0][1:] if found.rows | list else '' %}
    {% set own = modules.re.sub('(?:^|\\n\\n?)Accord contract: [^\\n]*[(]fingerprint \\w+[)]', '', stored) %}
    {% set wanted = own ~ ('\n\n' if own else '') ~ 'Accord contract: ' ~ name ~ (' ' ~ version if version else '')
      ~ ' (fingerprint ' ~ resource.stamp ~ ')' %}
    {% set values = {'comment': accord.text_literal(wanted)} if wanted != stored else none %}
  {% elif '{comment}' in accord.dialect().stamp_sql %}
    {% do accord.refuse('stamp', 'the dialect of ' ~ adapter.type() ~ ' has no `comment_sql`. Switch `stamp` off.') %}
  {% else %}
    {% set values = {
      'contract': accord.text_literal(name),
      'version': accord.text_literal(version or ''),
      'fingerprint': accord.text_literal(resource.stamp),
    } %}
  {% endif %}

  {% if values %}
    {% call statement('accord_stamp', auto_begin=true) %}
      {{ accord.dialect().stamp_sql.format(kind=kind, relation=relation, **values) }}
    {% endcall %}
  {% endif %}
  {% do run_query('commit') if transaction and transaction.is_accords %}
  {% do adapter.commit() if values %}
{% endmacro %}
