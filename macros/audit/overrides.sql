{#
  `accord generate` gives the project overrides of dbt's macros `run_hooks` and `statement`, which call these macros.
  Together they let a hook stage a model's query, check the rows, and have the build read them.
#}

{#
  For `run_hooks`. On a model with an audit, this puts the audit after all of the user's pre-hooks, and `end_audit`
  after the user's post-hooks. It also adds the audit to each batch of a microbatch model, since dbt runs hooks only for
  the first and the last.
#}
{% macro with_audit(hooks) %}
  {% if not execute or model is not defined or model['resource_type'] != 'model' %}
    {{ return(hooks) }}
  {% endif %}
  {% set users, accords, for_each_batch, audits = [], [], [], accord.store()['audits'] %}
  {% for hook in hooks if "keep_rows('commit')" not in hook.sql %}
    {% set call = accord.hook_call(hook.sql) %}
    {% if call in ('audit', 'split_rows') %}
      {% do audits.setdefault(model.unique_id, {'hooks': for_each_batch, 'builds': {}}) %}
      {% do for_each_batch.insert(0, hook) %}
    {% else %}
      {% do (users if call is none else for_each_batch if call == 'keep_rows' else accords).append(hook) %}
    {% endif %}
  {% endfor %}
  {% set audit = audits.get(model.unique_id) %}
  {% if not audit or not accord.is_checking() %}
    {{ return(hooks) }}
  {% endif %}

  {# The transaction of `keep_rows` begins after the audit, and is committed before the user's post-hooks. #}
  {% set build = accord.audited_build() %}
  {% if not build.has_begun %}
    {% set last_semicolon = ';[;\\s]*(?:--[^\\n\'"]*)?(?:\\n\\s*--.*)*\\s*$' %}
    {% do build.update(query=modules.re.sub(last_semicolon, '', compiled_code) | trim) %}
    {{ return(users + accords + audit.hooks) }}
  {% endif %}
  {% do build.update(replacement=none) %}
  {% set commit = {'sql': "{{ accord.keep_rows('commit') }}", 'transaction': true} %}
  {% set ending = [] if build.has_ended else [{'sql': '{{ accord.end_audit() }}', 'transaction': true}] %}
  {{ return([commit] + users + ending + accords) }}
{% endmacro %}


{#
  For `statement`: the SQL to send. For an audited model, the model's query is replaced by a read of the staged rows.
  During a rehearsal, the model's table is replaced by the trial table.
#}
{% macro redirect(sql, name) %}
  {% set is_model = model is defined and model['resource_type'] == 'model' %}
  {% if not is_model or model.unique_id not in accord.store()['audits'] %}
    {{ return(sql) }}
  {% endif %}
  {% set build = accord.audited_build() %}
  {% do build.update(is_redirected=true) %}
  {% if build.trial is not none %}
    {% set parts = [] %}
    {% for part in (this.database or '', this.schema, this.identifier) %}
      {% do parts.append('["`]?' ~ accord.regex_for(part) ~ '["`]?') %}
    {% endfor %}
    {% set qualified = '(?i)(?<![\\w."`])(?:{}[.])?{}[.]{}(?![\\w."`])'.format(*parts) %}
    {% set bare = '(?i)\\b(from|into|update|join|using|table)\\s+{}(?![\\w."`])'.format(parts[2]) %}
    {% set redirected = modules.re.sub(qualified, build.trial | string, sql.replace(this ~ '.', build.trial ~ '.')) %}
    {{ return(modules.re.sub(bare, '\\1 ' ~ build.trial, redirected)) }}
  {% elif not build.replacement or not name %}
    {{ return(sql) }}
  {% endif %}

  {% if build.query in sql %}
    {% do build.update(was_read=true) %}
    {% set without_header = sql.replace(build.sent_header, '', 1) if build.sent_header else sql %}
    {{ return(without_header.replace(build.query, build.replacement)) }}
  {% elif name == 'main' and not build.was_read %}
    {% do accord.refuse('audit', 'the materialization of ' ~ model.name ~ " changes the model's SQL, so the build"
      ~ ' would not read the rows that were checked. It was stopped. Have it send `compiled_code` as it is.') %}
  {% endif %}
  {{ return(sql) }}
{% endmacro %}


{#
  What is known of the running model's build, or of its batch.

  query                 the model's query, without a last semicolon and the comments after that
  has_begun, has_ended  how far its audit has come
  is_later_batch        whether an earlier batch of this run has been audited
  is_protected          whether the model has a protection that a lasting copy of its rows would lack
  is_redirected         whether a statement has come through `redirect`
  tables                the tables that the audit has staged
  trial                 while its strategy is rehearsed, the table that stands in for the model's
  replacement           the query that the build is to read in place of the model's, and whether that `was_read`
  sent_header           a `sql_header` that the session has had already
  own_strategy          the argument of that name to `audit`
  entries, results      the rules that block, and what was measured
  transaction           if a post-hook could change its rows, the id of the transaction in which they were checked
#}
{% macro audited_build() %}
  {% set audit = accord.store()['audits'].get(model.unique_id) %}
  {% if not audit %}
    {% do accord.refuse('audit', model.name ~ " needs the project's macro `run_hooks` to call `accord.with_audit`."
      ~ ' Nothing was built. Run `accord generate`.') %}
  {% endif %}
  {% set batch, protections = (model.get('batch') or {}).get('id') or '', [] %}
  {% if batch not in audit.builds %}
    {% for holder in [model.config] + model.columns.values() | list %}
      {% for key in accord.dialect().protections if holder.get(key) %}
        {% do protections.append(key) %}
      {% endfor %}
    {% endfor %}
    {% do audit.builds.update({batch: {
      'query': none, 'has_begun': false, 'has_ended': false, 'is_later_batch': audit.builds | length > 0,
      'is_protected': protections | length > 0, 'is_redirected': false, 'tables': [], 'trial': none,
      'replacement': none, 'was_read': false, 'sent_header': none, 'entries': [], 'results': [], 'transaction': none,
    }}) %}
  {% endif %}
  {{ return(audit.builds[batch]) }}
{% endmacro %}
