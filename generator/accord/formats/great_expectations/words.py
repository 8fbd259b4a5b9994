"""The names that the writer and the reader share."""

EXISTS = "expect_column_to_exist"
COLUMN_SET = "expect_table_columns_to_match_set"
COMPOUND = "expect_compound_columns_to_be_unique"
EXPECTATIONS = {
    "not_null": "expect_column_values_to_not_be_null",
    "unique": "expect_column_values_to_be_unique",
    "enum": "expect_column_values_to_be_in_set",
    "range": "expect_column_values_to_be_between",
    "pattern": "expect_column_values_to_match_regex",
    "length": "expect_column_value_lengths_to_be_between",
    "row_count": "expect_table_row_count_to_be_between",
    "null_ratio": "expect_column_proportion_of_non_null_values_to_be_between",
}
SEVERITIES = {"error": "critical", "warn": "warning", "monitor": "info"}
