"""The promises, judged after each event. Each function yields the violations that it finds."""

from collections import Counter

from simulator.rules import KINDS
from simulator.rules.base import FAIL, PASS
from simulator.scenario import lineage
from simulator.scene import Violation, checked_at, stopping_rules


def valid_means_valid(scene):
    for name, status in scene.statuses.items():
        relation = scene.world.relations[name]
        is_valid = status["status"] == "valid"
        for rule, entry in scene.claims(relation):
            if not is_valid and entry["status"] != "pass":
                continue
            at = checked_at(entry)
            if scene.oracle.verdict_on_claim(relation, rule, scene.after, at, is_valid) == FAIL:
                said = f"the contract is {status['status']} and {entry['id']} is {entry['status']}"
                yield Violation(f"passes-a-breach/{rule.kind}", name, f"{said}: {entry['message']}")
    states = {status["status"] for status in scene.statuses.values()}
    if scene.status_exit_code != (1 if states & {"broken", "unknown"} else 0):
        detail = f"`accord status` exits {scene.status_exit_code} on {sorted(states)}"
        yield Violation("status-exit-code", None, detail)


def _breaches_in_this_run(scene, relation):
    for rule in stopping_rules(relation):
        # A source or a seed can't wait for a model.
        is_excused = not relation.is_model and "can't wait" in scene.world.caveats[relation.name]
        if scene.verdict(relation, rule) == FAIL and not (rule.other and is_excused):
            yield rule.kind
    if scene.rejects_too_many(relation) and scene.was_split(relation):
        yield "max_rejected"


def bad_rows_stop(scene):
    outcome, relations = scene.outcome, scene.world.generated
    if outcome.must_be_refused:
        changed = [name for name in scene.after if scene.added_rows(name)]
        if outcome.exit_code == 0 or changed:
            detail = f"dbt exits {outcome.exit_code}, and wrote to {changed}"
            yield Violation("builds-unchecked", None, detail)
    if outcome.command not in ("build", "retry"):
        return
    for child in filter(scene.was_built, relations.values()):
        for parent in lineage(relations, child.name)[1:]:
            is_retried = outcome.command == "retry" and scene.was_built(parent)
            if parent.name in outcome.meant_to_check or is_retried:
                for kind in _breaches_in_this_run(scene, parent):
                    detail = f"it was built, though {parent.name} breaks {kind}"
                    yield Violation(f"built-on-a-breach/{kind}", child.name, detail)
            if not parent.stores_nothing and not scene.was_built(parent):
                # What lies further up did not reach the child in this run.
                break


def _is_guarded(scene, relation):
    may_be_excused = relation.hook == "writing" or relation.strategy == "microbatch"
    is_excused = may_be_excused and "on_breach" in scene.world.caveats[relation.name]
    return relation.on_breach == "block" and not is_excused


def block_publishes_no_bad_row(scene):
    for relation in scene.world.generated.values():
        if not _is_guarded(scene, relation):
            continue
        added = scene.added_rows(relation.name)
        for rule in stopping_rules(relation):
            kind = KINDS[rule.kind]
            if scene.was_built(relation):
                is_broken = not kind.is_service_level and scene.verdict(relation, rule) == FAIL
            else:
                # After a kill, a race or a blocked batch, only the new rows can be judged.
                is_plain = kind.is_about_single_rows and "tolerance" not in rule.given
                is_broken = is_plain and scene.verdict(relation, rule, added) == FAIL
            if is_broken:
                detail = f"its rows were published, and break {rule.kind}"
                yield Violation(f"not-blocked/{rule.kind}", relation.name, detail)


def quarantine_splits_all_rows(scene):
    for name, relation in scene.world.generated.items():
        if relation.on_breach != "quarantine":
            continue
        valid, rejected = (scene.after.get(f"{name}_{part}", []) for part in ("valid", "rejected"))
        judged = valid if scene.was_split(relation) else scene.added_rows(f"{name}_valid")
        for kind, rows in scene.oracle.offenders(relation, scene.after, scene.now, judged).items():
            if rows:
                yield Violation(f"not-rejected/{kind}", name, f"{name}_valid holds {rows[0]}")
        if not scene.was_split(relation):
            continue
        every = scene.oracle.rows(name, scene.after)
        if Counter(valid + rejected) != Counter(every):
            detail = (
                f"{len(valid)} valid and {len(rejected)} rejected rows are not its {len(every)}"
            )
            yield Violation("split-loses-rows", name, detail)
        elif good := set(rejected) - set(scene.rejected_rows(relation)):
            yield Violation("rejects-a-good-row", name, str(good.pop()))


def no_row_is_lost(scene):
    for name, relation in scene.world.generated.items():
        if relation.kind not in ("table", "incremental"):
            continue
        before, after = scene.before.get(name, []), scene.after.get(name, [])
        if scene.was_built(relation):
            expected = scene.rows_if_built(relation)
            # A retry of a microbatch model takes only the batches that failed.
            is_partial = scene.outcome.command == "retry" and relation.strategy == "microbatch"
            if expected is not None and not is_partial and Counter(expected) != Counter(after):
                detail = f"it holds {len(after)} rows, which are not the {len(expected)} it built"
                yield Violation("other-rows-than-built", name, detail)
        if relation.kind == "incremental" and not scene.outcome.is_full_refresh:
            lost = {row.id for row in before} - {row.id for row in after}
            if lost := lost - _keys_that_may_go(scene, relation, before):
                yield Violation("loses-rows", name, f"the ids {sorted(lost)} are gone")


def _keys_that_may_go(scene, relation, stored):
    batch = {row.id for row in scene.oracle.batch(relation, stored, scene.after)}
    # dbt v2 deletes and inserts in no transaction, so a kill may fall between the two.
    is_torn = scene.outcome.nodes is None and scene.world.project.engine.name == "dbt_v2"
    if relation.strategy == "microbatch" and scene.world.adapter == "duckdb":
        return {row.id for row in stored} - (set() if is_torn else batch)
    return batch if is_torn and relation.strategy == "delete+insert" else set()


def no_false_alarm(scene):
    if scene.outcome.nodes is None:
        return
    for name in scene.statuses:
        relation = scene.world.generated[name]
        rows = scene.rows_if_built(relation) if scene.was_stopped(relation) else None
        if scene.was_stopped(relation) and rows is None:
            continue
        for rule, entry in scene.claims(relation):
            is_alarm = entry["status"] in ("fail", "warn") and checked_at(entry) == scene.now
            if is_alarm and scene.verdict(relation, rule, rows) == PASS:
                yield Violation(f"false-alarm/{rule.kind}", name, entry["message"])


def good_data_is_green(scene):
    outcome, world = scene.outcome, scene.world
    if outcome.command != "build" or outcome.meant_to_check != set(world.relations):
        return
    if outcome.exit_code < 0:
        return
    good = set()
    for name, relation in world.generated.items():
        is_there = scene.was_built(relation) or relation.kind in ("source", "snapshot")
        rows = scene.oracle.rows(name, scene.after) if is_there else scene.rows_if_built(relation)
        if rows is None or name in outcome.crashed or not good.issuperset(relation.needs):
            continue
        holding = [rule for rule in relation.rules if scene.verdict(relation, rule, rows) == PASS]
        if scene.rejects_too_many(relation) or any(
            r not in holding for r in stopping_rules(relation)
        ):
            continue
        if relation.kind not in ("source", "ephemeral") and not scene.was_built(relation):
            yield Violation(
                "good-rows-not-built", name, f"dbt says {(outcome.nodes or {}).get(relation.node)}"
            )
            continue
        good.add(name)
        is_spotless = all(rule in holding or rule.severity == "monitor" for rule in relation.rules)
        if relation.has_contract and is_spotless and relation == world.relations[name]:
            yield from _must_be_valid(scene, relation)
    if good == set(world.relations) and outcome.exit_code:
        yield Violation("good-build-fails", None, f"dbt exits {outcome.exit_code}")


def _must_be_valid(scene, relation):
    status = scene.statuses[relation.name]
    others = [f"{e['id']} is {e['status']}" for e in status["rules"] if e["status"] != "pass"]
    is_outdated = relation.name in scene.world.outdated_tables and others == [
        "stored_table is warn"
    ]
    if status["status"] != "valid" and not is_outdated:
        detail = f"it is {status['status']} ({status['reason']}): {', '.join(others)}"
        yield Violation("good-rows-not-valid", relation.name, detail)


PROMISES = (
    valid_means_valid,
    bad_rows_stop,
    block_publishes_no_bad_row,
    quarantine_splits_all_rows,
    no_row_is_lost,
    no_false_alarm,
    good_data_is_green,
)
