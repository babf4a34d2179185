"""Ways to damage the result of a run, each with the check that must complain, and how."""


def found_by(check, complaint):
    def mark(damage):
        damage.found_by = check, complaint
        return damage

    return mark
