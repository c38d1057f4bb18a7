"""A run as JSON."""

import dataclasses
import json

from montmort.claims.checked import Checked
from montmort.claims.discovery.files import bundled_proofs
from montmort.claims.run import Run
from montmort.evidence import Finding
from montmort.exhibits import Working


def to_json(run: Run) -> str:
    document = {
        "seed": run.seed,
        "scale": run.scale,
        "passed": run.passed,
        "false_alarm": run.false_alarm,
        "claims": [_claim(checked) for checked in run.claims],
    }
    return json.dumps(document, indent=2)


def _claim(checked: Checked) -> dict[str, object]:
    claim, result, path = checked.claim, checked.result, checked.topic.path
    return {
        "name": checked.name,
        "file": path.name if path.parent == bundled_proofs() else str(path),
        **({"line": result.place.line} if result.place else {}),
        **({"cell": result.place.cell} if result.place and result.place.cell else {}),
        "statement": claim.statement,
        "sources": claim.sources,
        "expect": claim.expect,
        "verdict": result.verdict,
        "reason": result.reason or " ".join(result.remarks),
        "citations": result.citations,
        "corrects": claim.corrects and claim.corrects.statement,
        "qualifies": claim.qualifies and claim.qualifies.statement,
        "evidence": [_evidence(finding) for finding in result.evidence],
    }


def _evidence(finding: Finding) -> dict[str, object]:
    workings = [each for each in finding.exhibits if isinstance(each, Working)]
    steps = [dataclasses.asdict(line) for working in workings for line in working.lines]
    return {
        **finding.details,
        **({"premise": True} if finding.premise else {}),
        **({"steps": steps} if steps else {}),
        "kind": finding.kind,
        "outcome": finding.outcome,
        "claimed": finding.claimed,
        "found": finding.found,
        "false_alarm": finding.false_alarm,
    }
