import pytest

import wordkin
from tests.analysis.aspects.reviews import generate_reviews


@pytest.fixture(scope="package")
def reviews():
    return generate_reviews()


@pytest.fixture(scope="package")
def review_model(reviews):
    return wordkin.train([review["text"] for review in reviews], method="svd", dim=32)
