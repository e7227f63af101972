"""Labels a Parquet data set on Spark.

    spark-submit examples/spark.py tweets/ labelled/ --model hf:ORG/NAME

The driver opens the model and broadcasts its bytes, so the workers need only `mashair` and PyArrow.
"""

import argparse
import os
from collections.abc import Iterator

import pyarrow
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

import mashair

ADDED = {"predicted_label": ("label", "string"), "predicted_confidence": ("confidence", "float")}


def label(rows: DataFrame, model: mashair.Classifier, text_column: str = "text") -> DataFrame:
    """The same rows, with the model's label and its confidence."""
    # A worker unpickles a broadcast when it first asks for it, and keeps it for its later tasks.
    shared = rows.sparkSession.sparkContext.broadcast(model)
    cores = str(rows.sparkSession.conf.get("spark.task.cpus", "1"))

    def label_batches(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        # Spark already runs a worker for each core.
        os.environ.setdefault("RAYON_NUM_THREADS", cores)
        for batch in batches:
            predictions = shared.value.predict_batch(batch[text_column], progress=False).to_arrow()
            for name, (column, kind) in ADDED.items():
                batch = batch.append_column(name, predictions[column].combine_chunks().cast(kind))
            yield batch

    schema = StructType(list(rows.schema))
    for name, (_, kind) in ADDED.items():
        schema.add(name, kind)
    return rows.mapInArrow(label_batches, schema)


def main() -> None:
    parser = argparse.ArgumentParser(description="Labels a Parquet data set on Spark.")
    parser.add_argument("source")
    parser.add_argument("destination", help="a folder that does not exist yet")
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--text-column", default="text")
    arguments = parser.parse_args()

    model = mashair.Classifier.load(arguments.model)
    with SparkSession.builder.appName("mashair").getOrCreate() as spark:
        rows = spark.read.parquet(arguments.source)
        label(rows, model, arguments.text_column).write.parquet(arguments.destination)


if __name__ == "__main__":
    main()
