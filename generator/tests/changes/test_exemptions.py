"""What the gate makes of `targets`, `development_targets` and `warn_until`."""

import pytest

from repositories import git

C, S = "contracts/orders.yml", "accord.yml"
HEAD = "version: {}\nconsumers: [finance]\nschema: [{{name: amount, type: integer{}}}]\n"


def contract(*rules, version="1.0.0", column="", more=""):
    return (C, f"{HEAD.format(version, column)}quality: [{', '.join(rules)}]\n{more}")


def rule(more="", limit="min: 0"):
    return f"{{check: range, field: amount, {limit}{more}}}"


def until(day, limit="min: 0", reason="Backfill"):
    return rule(f", warn_until: {day}, reason: {reason}", limit)


def names(listed, more=""):
    return (S, f"adapter: duckdb\ndevelopment_targets: [{listed}]\n{more}")


def ids(repo):
    return {finding["id"] for finding in repo.findings()}


POSTPONED, SOONER = {"enforcement-postponed", "approval-missing"}, {"enforcement-strengthened"}
WORDS = {"documentation-changed"}
# Today is 2030-01-01.
DAYS = {
    "added": ([rule()], [until("2030-02-01")], POSTPONED),
    "added for today": ([rule()], [until("2030-01-01")], POSTPONED),
    "extended": ([until("2030-02-01")], [until("2030-02-02")], POSTPONED),
    "renewed": ([until("2029-12-01")], [until("2030-02-02")], POSTPONED),
    "on one of two limits": ([rule(", max: 9")], [rule(limit="max: 9"), until("2030-02-01")], POSTPONED),
    "with a stricter limit": ([rule()], [until("2030-02-01", "min: 1")], POSTPONED | {"range-narrowed"}),
    "with a looser limit": ([rule()], [until("2030-02-01", "min: -1")], POSTPONED | {"range-widened", "major-not-raised"}),
    "its twin goes": ([rule(), until("2030-02-01")], [until("2030-02-01")], POSTPONED),
    "shortened": ([until("2030-02-01")], [until("2030-01-15")], SOONER),
    "removed": ([until("2030-02-01")], [rule()], SOONER),
    "removed after its day": ([until("2029-12-31")], [rule()], WORDS),
    "another reason": ([until("2030-02-01")], [until("2030-02-01", reason="Refunds")], WORDS),
    "on a new rule": ([], [until("2030-02-01")], {"rule-added"}),
    "on a stricter rule beside the old": ([rule()], [rule(), until("2030-02-01", "min: 1")], {"rule-added"} | WORDS),
    "left as it is": ([until("2029-12-31")], [until("2029-12-31")], set()),
}  # fmt: skip


@pytest.mark.parametrize("name", DAYS)
def test_a_later_day_needs_approval_and_no_major(repo, name):
    old, new, expected = DAYS[name]
    repo.edit(contract(*old)).commit().edit(contract(*new, version="1.1.0"))
    assert ids(repo) == expected
    repo.diff("--approved-by", "finance", code=int("major-not-raised" in expected))


def test_a_rule_may_leave_its_column_to_get_a_day(repo):
    repo.edit(contract(column=", min: 0, max: 9")).commit()
    repo.edit(contract(until("2030-02-01"), version="1.1.0", column=", max: 9"))
    assert ids(repo) == POSTPONED


ON_CI = rule(", targets: {ci: {min: -9}}")


@pytest.mark.parametrize(
    "change",
    [
        contract(ON_CI),
        contract(rule(", targets: {ci: {enabled: false}}")),
        contract(rule(), more="targets: {ci: {severity: warn}}"),
    ],
)
def test_what_differs_on_a_development_target_is_documentation(repo, change):
    assert ids(repo.edit(names("ci"), contract(rule())).commit().edit(change)) == WORDS
    assert ids(repo.commit().edit(contract(rule()))) == WORDS


def test_a_target_that_is_named_and_used_at_once_is_weaker_enforcement(repo):
    repo.edit(names("dev"), contract(rule())).commit().edit(names("dev, ci"), contract(ON_CI))
    assert ids(repo) == WORDS | {"enforcement-weakened", "approval-missing", "major-not-raised"}


def test_a_target_that_is_named_first_needs_the_projects_approvers(repo):
    approvers = "changes: {approval_required_from: [governance]}"
    repo.edit(names("dev", approvers), contract(rule())).commit().edit(names("dev, ci", approvers))
    assert ids(repo) == {"development-target-added", "approval-missing"}
    repo.diff("--approved-by", "governance", code=0)
    assert ids(repo.commit().edit(names("dev", approvers))) == set()


def test_the_base_as_it_is_now_says_which_targets_are_for_development(repo):
    git(repo.edit(names("ci"), contract(rule())).commit().top, "branch", "early")
    git(repo.edit(names("dev")).commit().top, "checkout", "early")
    assert ids(repo) == set()
    assert "enforcement-weakened" in ids(repo.edit(contract(ON_CI)))
