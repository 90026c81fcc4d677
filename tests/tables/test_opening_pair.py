"""The columns on which the data page opens a lab that draws two."""

from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from data.plane import table_plane
from data.telling_pair import telling_pair
from services.tables.catalogue import open_table


def chessboard(gaps=0.0):
    """Only x3 and x5 matter, and neither says anything alone."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 6))).add_prefix("x")
    kind = np.where(table.x3 * table.x5 > 0, "a", "b")
    return table.mask(random.random(table.shape) < gaps).assign(kind=kind).to_csv(index=False)


def two_column_links(client, key):
    links = [link["address"] for link in client.get(f"/tables/{key}").json["labs"] if link["uses"] == "two columns"]
    return {address.partition("?")[0]: dict(parse_qsl(address.partition("?")[2])) for address in links}


@pytest.mark.parametrize("gaps", [0, 0.03])
def test_new_links_name_the_telling_pair_and_old_ones_keep_their_picture(send, client, view, gaps):
    key = send(chessboard(gaps)).json["key"]
    links = two_column_links(client, key)
    assert len(links) > 5 and {(each["x1"], each["x2"]) for each in links.values()} == {("x3", "x5")}
    assert view("/svm/surface", **links["/svm/surface"]).data.features == ("x3", "x5")
    assert view("/svm/surface", data="table", table=key).data.features == ("x0", "x1")


@pytest.mark.parametrize("seed", range(3))
def test_the_test_rows_have_no_say(send, seed):
    table = open_table(send(chessboard()).json["key"])
    noise = replace(table, columns=tuple(each for each in table.columns if each.name != "x3"))
    noise = replace(noise, roles=replace(noise.roles, features=("x0", "x1", "x2", "x4", "x5")))
    pair = telling_pair(noise, "kind", (), seed)
    held_out = np.isin(noise[pair[0]].values, table_plane(noise, "kind", pair, (), seed).data.test.X[:, 0])
    other = next(name for name in noise.roles.features if name not in pair)
    telltale = replace(noise[other], source=np.where(held_out, 100 * noise["kind"].values - 50, noise[other].values))
    tempting = replace(noise, columns=tuple(telltale if each.name == other else each for each in noise.columns))
    assert held_out.sum() == 100 and telling_pair(tempting, "kind", (), seed) == pair


def test_heart_disease_opens_on_columns_that_predict_it(send, client, readouts, outside_data):
    key = send((outside_data / "uploads/Heart.csv").read_bytes()).json["key"]
    opened = readouts("/svm/surface", **two_column_links(client, key)["/svm/surface"])
    assert opened.test_accuracy > readouts("/svm/surface", data="table", table=key).test_accuracy + 0.05
