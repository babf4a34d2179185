"""Reads /metrics as Prometheus does."""

from prometheus_client.parser import text_string_to_metric_families


def samples(text):
    """Values by name, or by (name, label) for a series that has one."""
    return {
        (sample.name, *sample.labels.values()) if sample.labels else sample.name: sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
