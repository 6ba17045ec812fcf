import copy
import html
import pickle
import re

import pytest

import gpumodel


@pytest.fixture(scope="module")
def answer(examples):
    return gpumodel.analyze(examples / "transpose.yaml")


def test_the_names_of_the_json_are_attributes(answer):
    data = answer.to_dict()
    assert answer.time.us == answer["time"]["us"] == data["time"]["us"] > 0
    assert answer.sites[1].line == data["sites"][1]["line"]
    assert answer.global_.load.sectors == data["global"]["load"]["sectors"]
    assert {"time", "global_", "to_dict"} <= set(dir(answer))
    data["time"]["us"] = 0
    assert answer.time.us > 0


def test_a_wrong_name_raises(answer):
    with pytest.raises(AttributeError, match="did you mean 'low_us'"):
        answer.time.lo_us  # noqa: B018


def test_no_key_is_hidden_by_a_method(examples):
    keys = (examples.parent / "tests/release/baseline/keys.txt").read_text()
    names = {name for line in keys.splitlines() for name in re.findall(r"\w+", line.split()[1])}
    assert "us" in names
    assert not names & set(dir(gpumodel.Record))


def test_what_cannot_launch_is_an_answer():
    answer = gpumodel.occupancy(block=1024, regs=128)
    assert answer.failed and answer.failures and answer.occupancy.blocks_per_sm == 0


def test_it_pickles_with_its_reports(answer):
    for twin in (pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(answer)))), copy.copy(answer)):
        assert twin == answer and twin.time.us == answer.time.us
        assert (str(twin), twin.to_html(), twin.to_svg()) == (
            str(answer),
            answer.to_html(),
            answer.to_svg(),
        )
    assert pickle.loads(pickle.dumps(answer.time)).us == answer.time.us


def test_an_error_pickles():
    with pytest.raises(gpumodel.Error) as caught:
        gpumodel.coalesce("lane +")
    twin = pickle.loads(pickle.dumps(caught.value))
    assert (str(twin), vars(twin)) == (str(caught.value), vars(caught.value))


def test_a_notebook_shows_the_page_in_a_frame(answer):
    page = re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"[^<>]*></iframe>', answer._repr_html_())
    assert html.unescape(page[1]) == answer.to_html()


def test_pandas_takes_a_sweep(examples):
    pandas = pytest.importorskip("pandas")
    sweep = gpumodel.sweep(examples / "matmul_tiled.yaml", set={"tile": [8, 16, 64], "n": 256})
    table = pandas.DataFrame(sweep.records())
    assert list(table["tile"]) == [*(run.params.tile for run in sweep.runs), 64]
    assert list(table["time.us"][:2]) == [run.time.us for run in sweep.runs]
    assert "1024" in table["reason"][2].replace(",", "")
