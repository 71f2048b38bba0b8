import pytest

from stylodist.engine.runner import Embedded
from stylodist.measures.cuda import device
from stylodist.measures.cuda.card import Card, card_problem, open_card
from tests.cuda.standin import StandIn


@pytest.fixture(scope="session")
def libraries(tmp_path_factory):
    return tmp_path_factory.mktemp("kernels")


def install(card, monkeypatch):
    monkeypatch.setattr(device, "open_card", lambda: card)
    monkeypatch.setattr(Embedded, "card_problem", lambda _: None)
    return card


@pytest.fixture
def stand_in(program, libraries, monkeypatch):
    return install(Card(StandIn(program("g++"), libraries), 2**30), monkeypatch)


@pytest.fixture
def real_card(monkeypatch):
    if problem := card_problem():
        pytest.skip(problem)
    return install(Card(open_card().xp, open_card().memory), monkeypatch)


@pytest.fixture(params=["stand_in", pytest.param("real_card", marks=pytest.mark.gpu)])
def card(request):
    return request.getfixturevalue(request.param)
