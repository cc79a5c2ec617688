"""Parquet and Arrow (Feather) files."""

import polars as pl

from .body import ROW_NAMES

PANDAS_INDEX = "__index_level_0__"


def read_arrow(content: bytes) -> pl.DataFrame:
    """Categories need pyarrow, since Polars forgets the order that pandas and R give them."""
    frame = pl.read_parquet(content) if content.startswith(b"PAR1") else None
    if frame is None or pl.Categorical in frame.dtypes:
        import pyarrow as pa
        from pyarrow import parquet

        opened = pa.ipc.open_file if content.startswith(b"ARROW1") else pa.ipc.open_stream
        try:
            if frame is None:
                frame = pl.DataFrame(table := opened(content).read_all())
            else:
                categories = [column.name for column in frame if column.dtype == pl.Categorical]
                table = parquet.ParquetFile(pa.BufferReader(content)).read(categories)
        except pa.ArrowException as error:
            raise OSError(str(error)) from None
        for name, column in zip(table.column_names, table.columns, strict=True):
            if frame[name].dtype == pl.Categorical and column.num_chunks and column.type.ordered:
                levels = column.unify_dictionaries().chunk(0).dictionary.to_pylist()
                frame = frame.with_columns(frame[name].cast(pl.String).cast(pl.Enum(levels)))
    return frame if ROW_NAMES in frame else frame.rename({PANDAS_INDEX: ROW_NAMES}, strict=False)
