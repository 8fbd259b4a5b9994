{#
  The facts about a warehouse: standard SQL where that is safe, and none where a guess could pass bad data.
  A fact that is SQL has its arguments in braces.

  Types and values
    text_type              a type for text of any length, if dbt's string type is not one
    timestamp_type         a type for microseconds without a zone, if dbt's timestamp type is not one
    double_type            a type for an 8-byte float, if dbt's float type is not one
    type_patterns          patterns that replace some of those in the macro `type_patterns`
    time_digits            how many decimals of a second a time keeps, if its type names no size
    has_no_sizes           whether a query's decimals lack a precision and a scale
    folds_to_upper_case    whether a name without quotes means the one in upper case
    escapes                what to write for each character that a string literal can't hold, in order
    backslash_prefix       what goes before a literal that holds a backslash
    exact_number           {number} as a decimal, where a plain 0.1 is a float
    inline_rows            how rows are written in a from clause: values, union or structs

  Rules
    not_listed             true if {column}, of any type, is none of the string {literals}
    is_real                true if {expression} is a 4-byte float, where that is widened to compare with {number}
    is_nan                 true if {expression} is NaN
    remainder              the remainder of {text} divided by {step}, at {scale} decimals; NULL unless that fits in 38
                           digits
    not_multiple_of        true unless {text} is a multiple of {step}, where a decimal holds any float
    matches                true if {pattern}, with its {flags}, matches anywhere in {expression}
    regex_engine           one of the engines in the macro `matches`
    times                  the pieces of `instant_sql`. SQL can't see a column's type before it runs, so each must
                           be valid for a {value} that is a date or either kind of timestamp.
    epoch_to_utc           the timestamp of an {expression} that counts units of {milliseconds_per_unit}
    seconds_between        the seconds from {earlier} to {later}, with their fraction
    any_item               true if {predicate} holds for some {item} of {array}
    array_size             the number of items in {array}
    array_has_repeats      true if an item of {array}, other than NULL, appears twice
    percentile             an exact aggregate for the least {expression} that {fraction} of them do not exceed
    has_repeats            false if no value of {columns} repeats in {rows}, where that is quicker than grouping

  Scans
    most_columns           how many columns one select may have
    cheap_distinct         whether count(distinct) in a shared scan of a table costs no more than a scan of its own
    prunes_by_filter       whether a rule's filter saves more in a where clause than a shared scan would
    pseudo_columns         a pattern for the columns that a filter may name, and that a subquery hides
    hook_after_commit      whether the shared scan needs a hook with `transaction: false`, since an ordinary hook would
                           block readers. With none, it is not known when hooks run, and no scan is shared.

  The catalog
    column_types_sql       a query for each `column_name` of {relation}, with its `data_type` in lower case
    table_type_sql         a query for the `table_type` of each relation called {table} in {schema}, in any letter case
    views_sql              a query for the schema and name of each view in {schema}, where dbt may not list them
    type_of                an aggregate for the name of {}'s type, where there is no `column_types_sql`
    is_physical_type       true if the `data_type` {actual} is {physical_type}, under any of its names
    without_lengths        {actual} without its varchar's size, where a varchar without one allows any length
    without_collations     {actual} without the collations of its strings, where a type's name has them
    asks_type_names        whether Accord must ask what a type is called, as no function tells
    flattens_structs       whether dbt v2 lists a struct's fields as columns with dots in their names
    constraints_sql        a query for a table's constrained columns, each with `not_null` or `primary_key`
    drop_not_null          drops the not_null constraint from {column} of {relation}
    index_sql              a query with a row if an index of {relation} starts with the {count} columns {names}
    stamp_sql              writes a {comment} on a {relation} of a {kind}, or properties without `comment_sql`
    comment_sql            a query for a relation's comment, as `stored`, with the arguments in `stamp_relation`

  Builds
    contract_obstacles     what dbt's model contract can't work with. Each has a `name`, perhaps `materializations`,
                           and under `when` a pattern for the model's `sql`, or for each of some configs
    top_level_only         a pattern for a query that can't stand in a subquery
    takes_header           whether the adapter sends a model's `sql_header` at all
    has_sessions           whether what a `sql_header` declares outlasts the script that it starts
    partitions_by_arrival  whether `partition_by` takes `time_ingestion_partitioning`, which stores no such `field`
    stages_temporarily     whether rows that are checked before they are published can wait in a temporary table
    temporary_in_schema    whether such a table's name has a schema
    drop_says_temporary    whether `drop` must say that the table is temporary
    protections            keys of a model's config or columns under which rows must wait in a temporary table
    staging_kind           for a staged table that is not temporary, what goes between `create` and `table`
    staging_options        what follows a staged table's name, if not `table_options`
    trial_options          the same for a table that must have the model's file format, {}
    clone                  the keyword that copies a table at no cost, as in `create table NEW clone OLD`
    not_cloned_under       keys of a model's config under which its table can't be cloned
    overwrite_needs_clone  whether what `insert_overwrite` replaces depends on how the table is laid out
    appends_by_default     whether an incremental model ignores `unique_key` unless it names a strategy
    microbatch_by          which rows a batch replaces: those in its `window`, or with its `unique_key` or
                           `partition_by`; or `any`
    overwrites_by          the same choice of rows, for `insert_overwrite`
    overwrite_setting_sql  a query for a setting's name and value, where `OVERWRITE` makes an append to a table in
                           {catalog} replace the partitions that its `properties` give as `partitioned_by`
    skips_tables           whether `on_table_exists: skip` makes dbt leave a table as it is
    failed_insert          what becomes of an incremental model's delete if its insert fails: `undone`,
                           `undone after begin` or `not undone`
    overwrite_sql          the statements that give {relation} the rows of {query} in place of its own
    drops_first            whether dbt may drop a model's old table before it compares the new columns
    view_sql               a query for the definition of the view {table} in {schema}, where dbt drops a view with
                           its parent
    widens_text            whether dbt widens an incremental model's text columns even under a model contract
    undoes_builds          whether an error in a post-hook undoes a build on dbt 1. If so, it needs these two:
    transaction_id         a query for the open transaction's id, with no row if {database} takes no part in it
    autocommit_key         the key by which a profile switches transactions off

  Accord's own tables
    table_options          what follows the columns of a table that Accord creates
    time_unit_sql          a query for a setting's name and value, where that fixes the unit of times in {catalog}
    add_column             what follows `alter table NAME` to add a column
    allow_writers          lets several runs add to {relation} at once, where they could not otherwise
    lock_history_creation  makes other dbt runs wait until this transaction has created the history
    json_rows              a from clause that gives each array in the JSON {} as `item`, where `values` is slow
    json_item              field number {} of that `item`
    random_number          a new random number at each call
    can_delete             whether `delete` can take rows out of any table, or a query with a row if it can in
                           {database}
    describe_table         where it can't, a query for the `Provider` of {relation}, since Delta, Iceberg and Hudi can
    deletes_by_merge       whether `delete` takes no subquery inside another, so that `merge` must do its work

  `own_macros` is internal. It names the package's macros for what a fact can't say.
#}
{% macro default__dialect() %}
  {{ return({
    'text_type': none,
    'timestamp_type': none,
    'double_type': none,
    'type_patterns': {},
    'time_digits': 6,
    'has_no_sizes': false,
    'folds_to_upper_case': false,
    'escapes': none,
    'backslash_prefix': '',
    'exact_number': '{number}',
    'inline_rows': 'union',

    'not_listed': '{column} not in ({literals})',
    'is_real': none,
    'is_nan': none,
    'remainder': none,
    'not_multiple_of': none,
    'matches': none,
    'regex_engine': 're2',
    'times': none,
    'epoch_to_utc': none,
    'seconds_between': none,
    'any_item': 'exists (select 1 from unnest({array}) as {item}s ({item}) where {predicate})',
    'array_size': 'cardinality({array})',
    'array_has_repeats': '(select count(item) > count(distinct item) from unnest({array}) as accord_items (item))',
    'percentile': 'percentile_disc({fraction}) within group (order by {expression})',
    'has_repeats': none,

    'most_columns': 1000,
    'cheap_distinct': false,
    'prunes_by_filter': false,
    'pseudo_columns': none,
    'hook_after_commit': none,

    'column_types_sql': none,
    'table_type_sql': none,
    'views_sql': none,
    'type_of': none,
    'is_physical_type': none,
    'without_lengths': none,
    'without_collations': none,
    'asks_type_names': false,
    'flattens_structs': false,
    'constraints_sql': none,
    'drop_not_null': 'alter table {relation} alter column {column} drop not null',
    'index_sql': none,
    'stamp_sql': 'comment on {kind} {relation} is {comment}',
    'comment_sql': none,

    'contract_obstacles': [],
    'top_level_only': none,
    'takes_header': true,
    'has_sessions': true,
    'partitions_by_arrival': false,
    'stages_temporarily': false,
    'temporary_in_schema': false,
    'drop_says_temporary': false,
    'protections': [],
    'staging_kind': '',
    'staging_options': none,
    'trial_options': none,
    'clone': none,
    'not_cloned_under': [],
    'overwrite_needs_clone': true,
    'appends_by_default': false,
    'microbatch_by': 'window',
    'overwrites_by': 'any',
    'overwrite_setting_sql': none,
    'skips_tables': false,
    'failed_insert': 'undone',
    'overwrite_sql': ['delete from {relation} where true', 'insert into {relation} {query}'],
    'drops_first': false,
    'view_sql': none,
    'widens_text': false,
    'undoes_builds': false,
    'transaction_id': none,
    'autocommit_key': none,

    'table_options': '',
    'time_unit_sql': none,
    'add_column': 'add column',
    'allow_writers': none,
    'lock_history_creation': none,
    'json_rows': none,
    'json_item': 'element_at(item, {})',
    'random_number': 'random()',
    'can_delete': true,
    'deletes_by_merge': false,
    'describe_table': none,

    'own_macros': {},
  }) }}
{% endmacro %}
