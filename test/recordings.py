"""Reads Rerun's files back."""

from collections import defaultdict


def logged(file):
    """Returns each entity's rows in the order of time. Static data is left out."""
    from rerun.chunk import RrdReader

    rows = defaultdict(list)
    for chunk in RrdReader(file).stream():
        if not chunk.is_static:
            assert chunk.timeline_names == ["time"]
            batch = chunk.to_record_batch()
            batch = batch.set_column(
                batch.schema.get_field_index("time"), "time", batch["time"].cast("int64")
            )
            rows[chunk.entity_path] += batch.to_pylist()
    return {path: sorted(own, key=lambda row: row["time"]) for path, own in rows.items()}
