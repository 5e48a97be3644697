import pytest

from spacy_discodep.corpus import write_trees
from spacy_discodep.formats import read

# One invented document in every format that can be read.
SAMPLES = {
    "dep": """{"root": [
{"id": 0, "parent": -1, "text": "ROOT", "relation": "null"},
{"id": 1, "parent": 2, "text": "When it rained , \\r", "relation": "circumstance"},
{"id": 2, "parent": 0, "text": "Zoë left . <S> <P>", "relation": "ROOT"},
{"id": 3, "parent": 2, "text": "Bo stayed . <S>", "relation": "joint"}
]}
""",
    "rsd": """1\tWhen it rained ,\t0\t_\t_\tlen=4|sid=1\t2\tcircumstance_r\t_\t_
2\tZoë left .\t0\t_\t_\tlen=3|sid=1\t0\tROOT\t_\t_
3\tBo stayed .\t1\t_\t_\tlen=3|sid=2\t2\tjoint_m\t_\t_
""",
    "conllu": """# newdoc id = sample
# newpar
# text = When it rained, Zoë left.
1\tWhen\t_\t_\t_\t_\t_\t_\t_\tDiscourse=circumstance:1->2:0
2\tit\t_\t_\t_\t_\t_\t_\t_\t_
3\trained\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
4\t,\t_\t_\t_\t_\t_\t_\t_\t_
5\tZoë\t_\t_\t_\t_\t_\t_\t_\tDiscourse=ROOT:2:0
6\tleft\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
7\t.\t_\t_\t_\t_\t_\t_\t_\t_

# newpar
# text = Bo stayed.
1\tBo\t_\t_\t_\t_\t_\t_\t_\tDiscourse=joint_m:3->2:1:dm-and-1-_;cause:3->1:0:0:_
2\tstayed\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
3\t.\t_\t_\t_\t_\t_\t_\t_\t_

""",
    "jsonl": '{"id": "sample", "text": "When it rained, Zoë left. Bo stayed.", "edus": '
    '[{"start": 0, "end": 15, "head": 1, "relation": "circumstance"}, '
    '{"start": 16, "end": 25, "head": 1, "relation": "ROOT"}, '
    '{"start": 26, "end": 36, "head": 1, "relation": "joint"}]}\n',
    "rs3": """<?xml version="1.0" encoding="UTF-8"?>
<rst>
<header><relations>
<rel name="circumstance" type="rst"/>
<rel name="joint" type="multinuc"/>
</relations></header>
<body>
<segment id="7" parent="2" relname="circumstance">When it rained ,</segment>
<segment id="2" parent="4" relname="span">Zoë left .</segment>
<segment id="1" parent="5" relname="joint">Bo stayed .</segment>
<group id="4" type="span" parent="5" relname="joint"/>
<group id="5" type="multinuc"/>
</body>
</rst>
""",
    "dis": """( Root (span 1 3)
  ( Nucleus (span 1 2) (rel2par joint)
    ( Satellite (leaf 1) (rel2par circumstance) (text _!When it rained ,_!) )
    ( Nucleus (leaf 2) (rel2par span) (text _!Zoë left . <P>_!) )//TT_ERR
  )
  ( Nucleus (leaf 3) (rel2par joint) (text _!Bo stayed ._!) )
)
""",
    "tok": "# newdoc id = sample\n"
    + "".join(
        f"{i}\t{word}\t_\t_\t_\t_\t_\t_\t_\t{'BeginSeg=Yes' if word.istitle() else '_'}\n"
        for i, word in enumerate(
            ["When", "it", "rained", ",", "Zoë", "left", ".", "Bo", "stayed", "."], 1
        )
    ),
    "edus": "When it rained , \nZoë left . <S>\nBo stayed . <S>\n",
}


@pytest.fixture(scope="session")
def samples():
    return SAMPLES


@pytest.fixture(scope="session", params=SAMPLES)
def extension(request):
    return request.param


@pytest.fixture(scope="session")
def load_all(tmp_path_factory):
    """Reads text or bytes as a file named sample.EXTENSION."""
    folder = tmp_path_factory.mktemp("formats")

    def load_all(content, extension, **options):
        path = folder / f"sample.{extension}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read(path, **options))

    return load_all


@pytest.fixture(scope="session")
def load(load_all):
    """Reads text or bytes that hold one document."""

    def load(content, extension, **options):
        [tree] = load_all(content, extension, **options)
        return tree

    return load


@pytest.fixture(scope="session")
def dump(tmp_path_factory):
    """Gives the text of a tree's file, in the format of an extension."""
    folder = tmp_path_factory.mktemp("written")

    def dump(tree, extension):
        path = folder / f"sample.{extension}"
        write_trees([tree], path)
        return path.read_bytes().decode()

    return dump
