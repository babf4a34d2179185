"""A result, for people."""

from statistics import median

from tests.chaos.checks import CHECKS, violations
from tests.chaos.faults import FAULTS, faults_on

_EXAMPLES = 5


def blow_line(blow):
    return (
        f"{blow.fault}{'' if blow.has_hit else ' (missed)'}; in flight: {blow.in_flight}; "
        f"{FAULTS[blow.fault].felt_by}: {blow.felt}; "
        f"tabs right after {blow.seconds_to_recover:.1f} s"
    )


def report(result):
    lines = [f"{result.database}, {result.seconds:.0f} s"]
    for fault in faults_on(result.database):
        if hits := [blow for blow in result.blows if blow.fault == fault and blow.has_hit]:
            seconds = [blow.seconds_to_recover for blow in hits]
            lines.append(
                f"{len(hits):>9,}  {fault}: {sum(blow.felt for blow in hits):,} "
                f"{FAULTS[fault].felt_by}; tabs right after {median(seconds):.1f} s (median), "
                f"{max(seconds):.1f} s (longest)"
            )
    found = violations(result)
    for name in (check.__name__ for check in CHECKS):
        wrong = found.get(name, [])
        lines.append(f"{'FAILED' if wrong else 'ok':>9}  {name.replace('_', ' ')}")
        lines += [f"{'':>13}{sentence}" for sentence in wrong[:_EXAMPLES]]
        if len(wrong) > _EXAMPLES:
            lines.append(f"{'':>13}and {len(wrong) - _EXAMPLES:,} more")
    return "\n".join(lines)
