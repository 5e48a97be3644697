import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Corpus
from thinc.api import Adam

from spacy_discodep.annotation.convert import doc_to_tree
from spacy_discodep.training.distillation import teach


@pytest.fixture(scope="module")
def with_spans(pipeline, tiny_model):
    return lambda: pipeline(pretrained=None, model=tiny_model | {"span_weight": 1.0})


def test_student_learns_the_teachers_trees_and_how_sure_it_is(
    with_spans, train, trees, tmp_path
):
    teacher, student = with_spans(), with_spans()
    train(teacher, trees[:2], steps=25)
    parser = teacher.get_pipe("discourse_parser")
    parser.module.temperature = 40.0
    docs = [teach(parser, teacher.make_doc(tree.text)) for tree in trees[:2]]
    DocBin(store_user_data=True, docs=docs).to_disk(tmp_path / "taught.spacy")
    examples = list(Corpus(tmp_path)(student))
    spacy.util.fix_random_seed(0)
    optimizer = student.initialize(
        lambda: examples, sgd=Adam(0.005, use_averages=False)
    )
    for _ in range(60):
        student.update(examples, sgd=optimizer)
    for doc in docs:
        ours, theirs = doc_to_tree(student(doc.text)), doc_to_tree(doc)
        assert (ours.edus, ours.heads) == (theirs.edus, theirs.heads)
        assert (ours.relations, ours.attachments) == (
            theirs.relations,
            theirs.attachments,
        )
        assert min(theirs.probabilities) < 0.9
        assert min(ours.probabilities) < 0.97
    student.get_pipe("discourse_parser").add_label("another")
    with pytest.raises(ValueError, match="same labels and settings"):
        student.update(examples)


def test_teacher_needs_span_scores(pipeline):
    nlp = pipeline()
    with pytest.raises(ValueError, match="has span scores"):
        teach(nlp.get_pipe("discourse_parser"), nlp.make_doc("It rains."))
