"""The results as the tables of docs/faults.md."""

import platform
import sqlite3

from tests.chaos.faults import FAULTS

_DATABASES = {"sqlite": "SQLite", "postgres": "PostgreSQL"}


def figures(results, seed):
    names = [_DATABASES[result.database] for result in results]
    totals = [_totals(result) for result in results]
    rows = [[what, *(each[what] for each in totals)] for what in totals[0]]
    return "\n\n".join(
        [
            f"Seed {seed}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}",
            _table(["", *names], ["---", *["---:"] * len(names)], *rows),
            _table(
                ["Fault", *names, "What felt them"],
                ["---", *["---:"] * len(names), "---"],
                *_faults(results),
            ),
            "† Not counting the faults that the test keeps up for a while: "
            + ", ".join(name for name, fault in FAULTS.items() if fault.is_kept_up)
            + ".",
        ]
    )


def _totals(result):
    ledger, mails = result.ledger, len({mail.id for mail in result.mails})
    slowest = max((each.seconds for each in ledger.steady_requests), default=0)
    # The time of any other fault is mostly how long the test keeps it up.
    waits = [each.seconds_to_recover for each in result.blows if not FAULTS[each.fault].is_kept_up]
    return {
        "Time": f"{result.seconds:,.0f} s",
        "Events acknowledged by the API": len(ledger.acknowledged),
        "… sent again on purpose": len(ledger.repeated),
        "… plain or grouped, and stored by a request whose answer was lost": len(
            ledger.stored_unanswered
        ),
        "Orders committed with `notify()`": len(result.orders),
        "Orders never committed": len(ledger.abandoned),
        "Forced rewrites committed": sum(result.meters.values()),
        "Requests of the steady user": len(ledger.steady_requests),
        "… the slowest of them": f"{slowest:.1f} s",
        "Dismissals acknowledged": len(ledger.dismissals_acknowledged),
        "Mails received": mails,
        "Second copies of a mail": len(result.mails) - mails,
        "Chat messages received": len(set(result.chat_messages)),
        "Faults that hit": sum(each.has_hit for each in result.blows),
        "Blows that missed, and were struck again": sum(not each.has_hit for each in result.blows),
        "Longest time from a blow until the quiet user's tabs were right †": (
            f"{max(waits, default=0):.1f} s"
        ),
    }


def _faults(results):
    for name, fault in FAULTS.items():
        hits = [
            [blow for blow in result.blows if blow.fault == name and blow.has_hit]
            for result in results
        ]
        if any(hits):
            felt = f"{sum(blow.felt for blows in hits for blow in blows):,} {fault.felt_by}"
            yield [name[0].upper() + name[1:], *(len(blows) or "" for blows in hits), felt]


def _table(*rows):
    lines = (" | ".join(f"{c:,}" if isinstance(c, int) else c for c in row) for row in rows)
    return "\n".join(f"| {line} |".replace("|  |", "| |") for line in lines)
