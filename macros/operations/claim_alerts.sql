{#
  Lets only one `accord notify` send at a time. Warehouses have no lock in common, so each `holder` writes a claim and
  then looks for other claims. If two claim at once, at least one sees the other, and steps back. A claim lasts for
  `lease` seconds. The answer includes the rows that renew the claim (`claim`) and end it (`release`).
#}
{% macro claim_alerts(holder, lease) %}
  {% set table = accord.own_table('accord_alerts') %}
  {% set claim = {
    'subject': 'sending', 'destination': 'notify', 'state': 'claimed', 'about': holder,
    'node_id': none, 'relation_name': none, 'sent_at': none, 'incident_key': none,
  } %}
  {% set release, found = dict(claim, state='ok'), {'has_turn': true, 'last_recorded': none} %}
  {% for has_claimed in (false, true) %}
    {% do accord.append_rows(table, [claim]) if has_claimed and found.has_turn %}
    {% set stored = accord.stored_rows(table) if found.has_turn else none %}
    {% set expired = accord.moment_literal(accord.utc_now(is_real=true) - lease * 1000000) %}
    {% set others %}
      select max(last_at) as latest,
        count(case when claimed_at = last_at and last_at > {{ expired }} then 1 end) as claims
      from (
        select max(written_at) as last_at, max(case when state = 'claimed' then written_at end) as claimed_at
        from {{ stored }} alerts
        where subject <> 'sending' or about <> {{ accord.text_literal(holder) }}
        group by case when subject = 'sending' then about end
      ) accord_holders
    {% endset %}
    {% for last_at, claims in (run_query(others).rows | map('list') if stored else []) %}
      {% do found.update(has_turn=claims == 0, last_recorded=last_at | string if last_at else none) %}
      {% do accord.append_rows(table, [release]) if has_claimed and claims %}
    {% endfor %}
  {% endfor %}
  {% do accord.answer(dict(found, claim=claim, release=release)) %}
{% endmacro %}
