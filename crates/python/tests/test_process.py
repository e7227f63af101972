import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import mashair


def interrupted(work):
    """The seconds from Ctrl-C, sent by a Python thread while `work` runs, until it has stopped."""
    sent = []

    def press():
        sent.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.5, press)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    return time.monotonic() - sent[0]


# Each takes minutes if it is left alone.
LONG_WORK = {
    "classify": lambda model, texts: model.predict_batch([" ".join(texts[:40])] * 1_000_000),
    "explain": lambda model, texts: model.explain_batch([" ".join(texts[:40])] * 200_000),
    "topics": lambda model, texts: model.topics().find_batch([" ".join(texts[:5])] * 2_000_000),
    "folds": lambda *_: mashair.cross_validate("sample", repeats=100),
}


@pytest.mark.parametrize("name", LONG_WORK)
def test_ctrl_c_stops_long_work(builtin, sample, name):
    assert interrupted(lambda: LONG_WORK[name](builtin, sample["text"])) < 20
    assert builtin.predict_batch(["ممتاز"]).labels == ["positive"]


def test_ctrl_c_stops_sending_to_a_chat_model(endpoint, sample):
    endpoint.delay = 1
    model = mashair.Classifier.load("llm:any")
    interrupted(lambda: mashair.satisfaction(sample["text"], model=model))
    assert len(endpoint.texts) < 200


def test_progress_is_heard_and_its_exception_stops_the_work():
    heard = []

    def listen(done):
        heard.append(done)
        if done > 0:
            raise LookupError

    with pytest.raises(LookupError):
        mashair.cross_validate("sample", repeats=100, progress=listen)
    assert heard == sorted(heard)
    assert 0 < heard[-1] < 1


def label(model, texts):
    return model.predict_batch(texts), model.predict(texts[0]), mashair.train("sample", recipe="nb")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_other_processes_give_the_same_labels(svm, tiny_encoder, sample, method):
    models = [svm, mashair.Classifier.load(tiny_encoder)]
    jobs = [(model, sample["text"]) for model in models]
    # The parent's threads have started by the time that it forks.
    expected = [label(*job)[:2] for job in jobs]
    with multiprocessing.get_context(method).Pool(2) as pool:
        results = pool.starmap_async(label, jobs).get(timeout=120)
    assert [result[:2] for result in results] == expected


def test_importing_brings_no_other_package():
    heavy = {"numpy", "pandas", "polars", "pyarrow", "sklearn", "typing_extensions"}
    program = f"import sys, mashair; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_command_fails_with_a_status():
    line = [sys.executable, "-m", "mashair", "predict", "no-such.csv"]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr[:6]) == (1, "error:")
