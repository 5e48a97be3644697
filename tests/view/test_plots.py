from spacy_discodep.view.plots import plot_calibration


def test_each_of_many_models_gets_its_lines():
    figures = {
        "ece": 0.1,
        "bins": [{"probability": 0.9, "accuracy": 0.8}],
        "coverage": [{"coverage": 1.0, "accuracy": 0.8}],
    }
    names = [f"model {i}" for i in range(12)]
    reliability, coverage = plot_calibration(dict.fromkeys(names, figures)).axes
    labels = [text.get_text() for text in reliability.get_legend().get_texts()]
    assert labels == [f"{name}, ECE 0.100" for name in names]
    assert len(coverage.lines) == len(names)
