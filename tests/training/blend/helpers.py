"""Functions that the tests of the blend method share."""


def get_neighbors(model, word, topn):
    return {neighbor for neighbor, _ in model.most_similar(word, topn=topn)}
