import inspect

import pytest

import wordkin


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda: wordkin.train(["a b"], vector_size=5), "Did you mean 'dim'"),
        (lambda: wordkin.train(["a b"], dim=2.5), "integer"),
        (lambda: wordkin.train({"train": ["a b"]}), "not a corpus"),
        (lambda: wordkin.train("this is a text and not a path"), "list of strings"),
    ],
)
def test_train_rejects_invalid_arguments(call, expected_message):
    with pytest.raises(wordkin.WordkinError, match=expected_message):
        call()


def list_public_callables():
    functions = filter(inspect.isfunction, (getattr(wordkin, name) for name in wordkin.__all__))
    methods = (method for name, method in vars(wordkin.Embeddings).items() if not name.startswith("_"))
    return [*functions, *methods, wordkin.Model.predict, wordkin.Model.most_similar, wordkin.Model.similar]


@pytest.mark.parametrize("function", list_public_callables(), ids=lambda function: function.__name__)
def test_docstring_describes_every_parameter(function):
    code = function.__code__
    parameter_names = set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]) - {"self"}
    described = inspect.getdoc(function).partition("Args:")[2]
    assert {name for name in parameter_names if name not in described} == set()
