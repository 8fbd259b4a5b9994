from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from accord.cli.common import FINDINGS, Run, accord_command
from accord.cli.terminal import print_json, progress, say
from accord.selfcheck.trial import CaseResult, run_trial

_MOST_SHOWN = 3


@accord_command("selfcheck")
def command(run: Run) -> int:
    """Run Accord's own rule suite and `block` on your warehouse, in a scratch schema."""
    with progress() as show:
        trial = run_trial(run.project, show)
    wrong = [finding for finding in trial.findings if not finding.holds]
    if run.format == "json":
        findings = [asdict(finding) | {"holds": finding.holds} for finding in trial.findings]
        print_json(asdict(trial) | {"findings": findings, "passed": not wrong})
        return FINDINGS if wrong else 0

    say(f"Target {trial.target}: {trial.adapter}, with dbt {trial.dbt}.\n")
    totals = Counter(finding.check for finding in trial.findings)
    failures = Counter(finding.check for finding in wrong)
    for check, total in sorted(totals.items()):
        verdict = "FAILS" if failures[check] else "holds"
        say(f"  {check:<16} {verdict}  {total - failures[check]} of {total} cases")
    _print_wrong(wrong)
    held = len(trial.findings) - len(wrong)
    say(f"\n{held} of {len(trial.findings)} cases hold. The schema {trial.schema} was dropped.")
    return FINDINGS if wrong else 0


def _print_wrong(wrong: Sequence[CaseResult]) -> None:
    seen: Counter[str] = Counter()
    for finding in wrong:
        seen[finding.check] += 1
        if seen[finding.check] > _MOST_SHOWN:
            continue
        say(f"\n{finding.case} ({finding.mode}): {finding.rule}")
        say(f"  Expected {finding.expected}, and found {finding.found}.")
        for line in finding.message.strip().splitlines()[:4]:
            say(f"  {line}")
    if max(seen.values(), default=0) > _MOST_SHOWN:
        say("\n`--format json` lists every case.")
