import os
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.mark.spark
def test_two_workers_give_the_labels_of_one_process(root, svm, sample, tmp_path):
    texts = [*sample["text"], None, ""]
    rows = pa.table({"id": range(len(texts)), "text": texts, "part": [0, 1] * (len(texts) // 2)})
    pq.write_to_dataset(rows, tmp_path / "rows", partition_cols=["part"])
    svm.save(tmp_path / "svm.mashair")
    settings = {
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": "--master local[2] --conf spark.ui.enabled=false pyspark-shell",
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    line = [sys.executable, root / "examples/spark.py", "rows", "out", "--model", "svm.mashair"]
    subprocess.run(line, check=True, cwd=tmp_path, env=os.environ | settings)

    assert len(list(tmp_path.glob("out/*.parquet"))) == 2
    labelled, expected = pq.read_table(tmp_path / "out").sort_by("id"), svm.predict_batch(texts)
    assert labelled["predicted_label"].to_pylist() == expected.labels
    assert labelled["predicted_confidence"].to_pylist() == expected.confidences
