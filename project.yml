title: spacy-discodep
description: >-
  Rebuilds the shipped models, and trains one on your own treebank.
  docs/training.md is the guide.

vars:
  gpu_id: -1
  # The folder for training runs.
  runs: training
  # Changes to a config, as `spacy train` takes them. On the command line, start such a
  # value with a space, or `spacy project` takes it for an option of its own.
  overrides: ""
  # The folder that the `ship` steps write to.
  weights: spacy_discodep/weights

  scidtb_url: https://github.com/PKU-TANGENT/SciDTB
  scidtb_commit: 1520d612fb19f739e099be867128360898219f24
  gum_url: https://github.com/amir-zeldes/gum
  gum_commit: 72ce5ac14978a324c2fd18d49484e65292cbe316

  # For train-custom and train-raw:
  lang: en
  encoder: sentence-transformers/all-MiniLM-L6-v2
  pretrained: "null"  # A shipped model to start from.

  # For train-custom:
  treebank: treebanks/custom  # The folder of your trees.
  convert: ""  # More arguments for `discodep convert`.
  name: discourse  # The name of your package.

  # For train-raw:
  texts: texts  # The folder of your raw texts.
  trees: "null"  # The folder of any trees that you have.
  syntax: "null"  # A pipeline with a syntactic parser, to guess trees by rule.
  confidence: 0.5  # The least probability of an arc that is kept.
  label: ""  # More arguments for scripts/label_texts.py.

  # For reproduce: more arguments for the scripts of scripts/papers.
  reproduce: ""

workflows:
  train: [get-scidtb, fit-science, evaluate-science]
  train-custom: [convert-custom, fit-custom, evaluate-custom, package-custom]
  train-raw: [label-raw, fit-raw]
  train-head: [get-gum, fit-head]
  train-general:
    [get-gum, get-texts, get-all-texts, start-general, label-general, fit-general, evaluate-general]
  train-general-base: [get-gum, fit-general-base]
  train-general-large: [get-gum, get-texts, fit-general-large, finish-general-large]
  train-general-open: [get-gum, fit-general-open]
  train-general-open-large: [get-gum, get-all-texts, fit-general-open-large, finish-general-open-large]
  train-multilingual: [get-gum, get-languages, start-multilingual, fit-multilingual]
  train-science-base: [get-scidtb, fit-science-base]
  train-science-fast: [get-scidtb, start-science-fast, fit-science-fast]
  reproduce: [get-scidtb, get-gum, reproduce-runs, reproduce-report]

directories: [packages]

commands:
  # ---- Data

  - name: get-scidtb
    help: Get SciDTB, and convert it to DocBin
    script:
      - >-
        python scripts/data/get_treebank.py scidtb
        "${vars.scidtb_url}" ${vars.scidtb_commit}
    deps: [scripts/data/get_treebank.py]
    outputs:
      - corpus/scidtb/train.spacy
      - corpus/scidtb/dev.spacy
      - corpus/scidtb/test.spacy

  - name: get-gum
    help: Get GUM, and convert it and its open part to DocBin
    script:
      - python scripts/data/get_treebank.py gum "${vars.gum_url}" ${vars.gum_commit}
    deps: [scripts/data/get_treebank.py]
    outputs:
      - corpus/gum/train.spacy
      - corpus/gum/dev.spacy
      - corpus/gum/test.spacy
      - corpus/gum-open/train.spacy
      - corpus/gum-open/dev.spacy
      - corpus/gum-open/test.spacy

  - name: get-languages
    help: Get other languages' treebanks, with GUM's labels
    script:
      - python scripts/data/get_languages.py
    deps:
      - scripts/data/get_languages.py
      - assets/relation-map.tsv
      - corpus/gum/train.spacy
      - corpus/gum/dev.spacy
      - corpus/gum/test.spacy
    outputs: [corpus/languages/train, corpus/languages/dev, corpus/languages/test]

  - name: get-texts
    help: Get the raw texts for general-large and general's first stage
    script:
      - python scripts/data/get_texts.py corpus/texts.jsonl
    deps:
      - scripts/data/get_texts.py
      - scripts/data/text_sources.py
      - scripts/data/cleaning.py
    outputs: [corpus/texts.jsonl]

  - name: get-all-texts
    help: Get all the raw texts, less those in GUM's dev or test
    script:
      - >-
        python scripts/data/get_texts.py corpus/all-texts.jsonl --all-sources
        --held-out corpus/gum/dev.spacy corpus/gum/test.spacy
    deps:
      - scripts/data/get_texts.py
      - scripts/data/text_sources.py
      - scripts/data/cleaning.py
      - corpus/gum/dev.spacy
      - corpus/gum/test.spacy
    outputs: [corpus/all-texts.jsonl]

  # ---- Your own treebank

  - name: convert-custom
    help: Convert your treebank, and hold out a tenth of it
    script:
      - >-
        python -m spacy_discodep convert "${vars.treebank}" -o corpus/custom/all.spacy
        --overwrite --lang ${vars.lang} ${vars.convert}
      - python scripts/data/split_corpus.py corpus/custom/all.spacy
    deps: ["${vars.treebank}"]
    outputs: [corpus/custom/train.spacy, corpus/custom/dev.spacy]

  - name: fit-custom
    help: Train on your treebank
    script:
      - >-
        python -m spacy_discodep train corpus/custom/train.spacy
        --dev corpus/custom/dev.spacy -o "${vars.runs}/custom/model-best" --overwrite
        --lang ${vars.lang} --encoder "${vars.encoder}" --gpu-id ${vars.gpu_id} --overrides
        "--initialize.components.discourse_parser.pretrained '${vars.pretrained}' ${vars.overrides}"
    deps: [corpus/custom/train.spacy, corpus/custom/dev.spacy]
    outputs: ["${vars.runs}/custom/model-best"]

  - name: evaluate-custom
    help: Score your pipeline on the held-out documents
    script:
      - >-
        python -m spacy_discodep evaluate corpus/custom/dev.spacy
        --pipeline "${vars.runs}/custom/model-best"
        -o "${vars.runs}/custom/dev.json" --overwrite --gpu-id ${vars.gpu_id}
    deps: ["${vars.runs}/custom/model-best", corpus/custom/dev.spacy]
    outputs: ["${vars.runs}/custom/dev.json"]

  - name: package-custom
    help: Make your pipeline a wheel, in packages/
    script:
      - >-
        python -m spacy package "${vars.runs}/custom/model-best" packages
        --name ${vars.name} --build wheel --force
    deps: ["${vars.runs}/custom/model-best"]
    outputs: [packages]

  # ---- Your own raw texts

  - name: label-raw
    help: Have a teacher label your texts
    script:
      - >-
        python scripts/label_texts.py "${vars.texts}" corpus/raw --trees "${vars.trees}"
        --pretrained "${vars.pretrained}" --syntax "${vars.syntax}"
        --encoder "${vars.encoder}" --lang ${vars.lang} --confidence ${vars.confidence}
        --teacher "${vars.runs}/teacher" --gpu-id ${vars.gpu_id} ${vars.label}
    deps: [scripts/label_texts.py, "${vars.texts}"]
    outputs: [corpus/raw/train.spacy, corpus/raw/dev.spacy]
    # Your trees are optional, so they can't be in `deps`, and a change to them would be missed.
    no_skip: true

  - name: fit-raw
    help: Train on the labelled texts
    script:
      - >-
        python -m spacy train configs/raw.cfg -o "${vars.runs}/raw"
        --paths.state "${vars.runs}/raw"
        --paths.train corpus/raw/train.spacy --paths.dev corpus/raw/dev.spacy
        --nlp.lang ${vars.lang}
        --components.discourse_parser.model.tok2vec.name "${vars.encoder}"
        --initialize.components.discourse_parser.pretrained "${vars.pretrained}"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: [configs/raw.cfg, corpus/raw/train.spacy, corpus/raw/dev.spacy]
    outputs: ["${vars.runs}/raw/model-best"]

  # ---- Trying an encoder

  - name: fit-head
    help: Train a parser on GUM, over a frozen encoder
    script:
      - >-
        python -m spacy train configs/frozen-encoder.cfg -o "${vars.runs}/head"
        --paths.state "${vars.runs}/head"
        --components.discourse_parser.model.tok2vec.name "${vars.encoder}"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: [configs/frozen-encoder.cfg, corpus/gum/train.spacy, corpus/gum/dev.spacy]
    outputs: ["${vars.runs}/head/model-best"]

  # ---- general, the default

  - name: start-general
    help: Train a first student, on texts that general-open labels
    script:
      - >-
        python scripts/distil/label.py configs/general-stage-1.cfg
        "${vars.runs}/general/stage-1" ${vars.overrides}
      - >-
        python scripts/distil/train.py configs/general-stage-1.cfg
        "${vars.runs}/general/stage-1" ${vars.overrides}
    deps:
      - configs/general-stage-1.cfg
      - scripts/distil/label.py
      - scripts/distil/train.py
      - spacy_discodep/weights/general-open.safetensors
      - corpus/texts.jsonl
      - corpus/gum-open/train.spacy
      - corpus/gum-open/dev.spacy
      - corpus/gum/dev.spacy
    outputs: ["${vars.runs}/general/stage-1/finished.safetensors"]

  - name: label-general
    help: Have general-open-large label the raw texts
    script:
      - >-
        python scripts/distil/label.py configs/general.cfg
        "${vars.runs}/general" ${vars.overrides}
    deps:
      - configs/general.cfg
      - scripts/distil/label.py
      - teachers/general-open-large.safetensors
      - corpus/all-texts.jsonl
    outputs: ["${vars.runs}/general/labelled"]

  - name: fit-general
    help: Train the student on those, and on GUM's open documents
    script:
      - >-
        python scripts/distil/train.py configs/general.cfg "${vars.runs}/general"
        --paths.start "${vars.runs}/general/stage-1/finished.safetensors" ${vars.overrides}
    deps:
      - configs/general.cfg
      - scripts/distil/train.py
      - ${vars.runs}/general/stage-1/finished.safetensors
      - ${vars.runs}/general/labelled
      - corpus/gum-open/train.spacy
      - corpus/gum-open/dev.spacy
      - corpus/gum/dev.spacy
    outputs: ["${vars.runs}/general/finished.safetensors"]

  - name: evaluate-general
    help: Score general on the test set
    script:
      - >-
        python -m spacy_discodep evaluate corpus/gum/test.spacy
        --pretrained "${vars.runs}/general/finished.safetensors"
        -o "${vars.runs}/general/test.json" --overwrite --gpu-id ${vars.gpu_id}
    deps: ["${vars.runs}/general/finished.safetensors", corpus/gum/test.spacy]
    outputs: ["${vars.runs}/general/test.json"]

  # A student has its teacher's licence. Its link head was no better for also learning the
  # teacher's links, with `--labelled`.
  - name: ship-general
    help: Calibrate general, give it a link head, and put it in the package
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/general/finished.safetensors"
        corpus/gum-open/train.spacy --dev corpus/gum-open/dev.spacy
        --quantize
        -o "${vars.weights}/general.safetensors" --overwrite
      - >-
        python scripts/fit_links.py "${vars.weights}/general.safetensors"
        corpus/gum-open/train.spacy corpus/gum-open/dev.spacy
        "${vars.weights}/general.safetensors"
    deps:
      - ${vars.runs}/general/finished.safetensors
      - corpus/gum-open/train.spacy
      - corpus/gum-open/dev.spacy
    outputs: ["${vars.weights}/general.safetensors"]

  # ---- general-open

  - name: fit-general-open
    help: Train general-open on GUM's open documents
    script:
      - >-
        python -m spacy train configs/general-open.cfg -o "${vars.runs}/general-open"
        --paths.state "${vars.runs}/general-open"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps:
      - configs/general-open.cfg
      - corpus/gum-open/train.spacy
      - corpus/gum-open/dev.spacy
    outputs: ["${vars.runs}/general-open/model-last"]

  - name: ship-general-open
    help: Calibrate general-open, give it a link head, and put it in the package
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/general-open/model-last"
        corpus/gum-open/train.spacy --dev corpus/gum-open/dev.spacy
        --quantize --license "CC BY-SA 4.0"
        -o "${vars.weights}/general-open.safetensors" --overwrite
      - >-
        python scripts/fit_links.py "${vars.weights}/general-open.safetensors"
        corpus/gum-open/train.spacy corpus/gum-open/dev.spacy
        "${vars.weights}/general-open.safetensors"
    deps:
      - ${vars.runs}/general-open/model-last
      - corpus/gum-open/train.spacy
      - corpus/gum-open/dev.spacy
    outputs: ["${vars.weights}/general-open.safetensors"]

  # ---- general-open-large

  - name: fit-general-open-large
    help: Train general-open-large on GUM's open documents
    script:
      - >-
        python -m spacy train configs/general-open-large.cfg -o "${vars.runs}/general-open-large"
        --paths.state "${vars.runs}/general-open-large"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
      - >-
        python scripts/average_checkpoints.py configs/general-open-large.cfg
        "${vars.runs}/general-open-large"
      - >-
        python -m spacy_discodep export "${vars.runs}/general-open-large/model-mean"
        corpus/gum-open/train.spacy --quantize --license "CC BY-SA 4.0"
        -o "${vars.runs}/general-open-large/first.safetensors" --overwrite
    deps:
      - configs/general-open-large.cfg
      - corpus/gum-open/train.spacy
      - corpus/gum-open/dev.spacy
    outputs: ["${vars.runs}/general-open-large/first.safetensors"]

  - name: finish-general-open-large
    help: Teach it the mean of itself and general-open
    script:
      - >-
        python scripts/distil/mean.py configs/general-open-large.cfg
        "${vars.runs}/general-open-large" ${vars.overrides}
    deps:
      - configs/general-open-large.cfg
      - scripts/distil/mean.py
      - ${vars.runs}/general-open-large/first.safetensors
      - spacy_discodep/weights/general-open.safetensors
      - corpus/all-texts.jsonl
      - corpus/gum-open/train.spacy
      - corpus/gum-open/dev.spacy
    outputs: ["${vars.runs}/general-open-large/finished.safetensors"]

  - name: ship-general-open-large
    help: Calibrate general-open-large, give it a link head, and put it in teachers/
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/general-open-large/finished.safetensors"
        corpus/gum-open/train.spacy --dev corpus/gum-open/dev.spacy
        --quantize --license "CC BY-SA 4.0"
        -o teachers/general-open-large.safetensors --overwrite
      - >-
        python scripts/fit_links.py teachers/general-open-large.safetensors
        corpus/gum-open/train.spacy corpus/gum-open/dev.spacy
        teachers/general-open-large.safetensors
    deps:
      - ${vars.runs}/general-open-large/finished.safetensors
      - corpus/gum-open/train.spacy
      - corpus/gum-open/dev.spacy
    outputs: [teachers/general-open-large.safetensors]

  # ---- general-base

  - name: fit-general-base
    help: Train general-base on GUM, from general-open
    script:
      - >-
        python -m spacy train configs/general-base.cfg -o "${vars.runs}/general-base"
        --paths.state "${vars.runs}/general-base"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
      - >-
        python scripts/average_checkpoints.py configs/general-base.cfg
        "${vars.runs}/general-base"
    deps:
      - configs/general-base.cfg
      - corpus/gum/train.spacy
      - corpus/gum/dev.spacy
      - spacy_discodep/weights/general-open.safetensors
    outputs: ["${vars.runs}/general-base/model-mean"]

  - name: ship-general-base
    help: Calibrate general-base, give it a link head, and put it in the package
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/general-base/model-mean"
        corpus/gum/train.spacy --dev corpus/gum/dev.spacy
        --quantize --license "CC BY-NC-SA 4.0"
        -o "${vars.weights}/general-base.safetensors" --overwrite
      - >-
        python scripts/fit_links.py "${vars.weights}/general-base.safetensors"
        corpus/gum/train.spacy corpus/gum/dev.spacy
        "${vars.weights}/general-base.safetensors" --invented 600
    deps:
      - ${vars.runs}/general-base/model-mean
      - corpus/gum/train.spacy
      - corpus/gum/dev.spacy
    outputs: ["${vars.weights}/general-base.safetensors"]

  # ---- general-large

  - name: fit-general-large
    help: Train general-large on GUM
    script:
      - >-
        python -m spacy train configs/general-large.cfg -o "${vars.runs}/general-large"
        --paths.state "${vars.runs}/general-large"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
      - >-
        python scripts/average_checkpoints.py configs/general-large.cfg
        "${vars.runs}/general-large"
    deps: [configs/general-large.cfg, corpus/gum/train.spacy, corpus/gum/dev.spacy]
    outputs: ["${vars.runs}/general-large/model-mean"]

  - name: finish-general-large
    help: Teach it the mean of itself and general-base
    script:
      - >-
        python scripts/distil/mean.py configs/general-large.cfg
        "${vars.runs}/general-large" ${vars.overrides}
    deps:
      - configs/general-large.cfg
      - scripts/distil/mean.py
      - ${vars.runs}/general-large/model-mean
      - spacy_discodep/weights/general-base.safetensors
      - corpus/texts.jsonl
      - corpus/gum/train.spacy
      - corpus/gum/dev.spacy
    outputs: ["${vars.runs}/general-large/finished.safetensors"]

  - name: ship-general-large
    help: Calibrate general-large, give it a link head, and put it in the package
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/general-large/finished.safetensors"
        corpus/gum/train.spacy --dev corpus/gum/dev.spacy
        --quantize --license "CC BY-NC-SA 4.0"
        -o "${vars.weights}/general-large.safetensors" --overwrite
      - >-
        python scripts/fit_links.py "${vars.weights}/general-large.safetensors"
        corpus/gum/train.spacy corpus/gum/dev.spacy
        "${vars.weights}/general-large.safetensors" --invented 600
    deps:
      - ${vars.runs}/general-large/finished.safetensors
      - corpus/gum/train.spacy
      - corpus/gum/dev.spacy
    outputs: ["${vars.weights}/general-large.safetensors"]

  # ---- multilingual

  - name: start-multilingual
    help: Train multilingual's parser on the frozen encoder
    script:
      - >-
        python -m spacy train configs/multilingual-stage-1.cfg
        -o "${vars.runs}/multilingual/stage-1"
        --paths.state "${vars.runs}/multilingual/stage-1"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
      # The next stage has no use for clusters, so it gets the fewest.
      - >-
        python -m spacy_discodep export "${vars.runs}/multilingual/stage-1/model-last"
        corpus/languages/dev --n-clusters 1
        -o "${vars.runs}/multilingual/stage-1.safetensors" --overwrite
    deps: [configs/multilingual-stage-1.cfg, corpus/languages/train, corpus/languages/dev]
    outputs: ["${vars.runs}/multilingual/stage-1.safetensors"]

  - name: fit-multilingual
    help: Train multilingual's adapters and parser
    script:
      - >-
        python -m spacy train configs/multilingual.cfg -o "${vars.runs}/multilingual"
        --paths.state "${vars.runs}/multilingual"
        --paths.start "${vars.runs}/multilingual/stage-1.safetensors"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps:
      - configs/multilingual.cfg
      - ${vars.runs}/multilingual/stage-1.safetensors
      - corpus/languages/train
      - corpus/languages/dev
    outputs: ["${vars.runs}/multilingual/model-last"]

  - name: ship-multilingual
    help: Calibrate multilingual, and put it in the package
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/multilingual/model-last"
        corpus/languages/train --dev corpus/languages/dev
        --quantize --license "CC BY-NC-SA 4.0"
        -o "${vars.weights}/multilingual.safetensors" --overwrite
    deps:
      - ${vars.runs}/multilingual/model-last
      - corpus/languages/train
      - corpus/languages/dev
    outputs: ["${vars.weights}/multilingual.safetensors"]

  # ---- science

  - name: fit-science
    help: Train science on SciDTB
    script:
      - >-
        python -m spacy train configs/science.cfg -o "${vars.runs}/science"
        --paths.state "${vars.runs}/science"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: [configs/science.cfg, corpus/scidtb/train.spacy, corpus/scidtb/dev.spacy]
    outputs: ["${vars.runs}/science/model-best"]

  - name: evaluate-science
    help: Score science on the test set
    script:
      - >-
        python -m spacy_discodep evaluate corpus/scidtb/test.spacy
        --pipeline "${vars.runs}/science/model-best"
        -o "${vars.runs}/science/test.json" --overwrite --gpu-id ${vars.gpu_id}
    deps: ["${vars.runs}/science/model-best", corpus/scidtb/test.spacy]
    outputs: ["${vars.runs}/science/test.json"]

  - name: ship-science
    help: Calibrate science, and put it in the package
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/science/model-best"
        corpus/scidtb/train.spacy --dev corpus/scidtb/dev.spacy
        --quantize --license "CC BY-NC-SA 4.0"
        -o "${vars.weights}/science.safetensors" --overwrite
    deps:
      - ${vars.runs}/science/model-best
      - corpus/scidtb/train.spacy
      - corpus/scidtb/dev.spacy
    outputs: ["${vars.weights}/science.safetensors"]

  # ---- science-base

  - name: fit-science-base
    help: Train science-base on SciDTB, from general-open
    script:
      - >-
        python -m spacy train configs/science-base.cfg -o "${vars.runs}/science-base"
        --paths.state "${vars.runs}/science-base"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
      - >-
        python scripts/average_checkpoints.py configs/science-base.cfg
        "${vars.runs}/science-base"
    deps:
      - configs/science-base.cfg
      - corpus/scidtb/train.spacy
      - corpus/scidtb/dev.spacy
      - spacy_discodep/weights/general-open.safetensors
    outputs: ["${vars.runs}/science-base/model-mean"]

  - name: ship-science-base
    help: Calibrate science-base, and put it in the package
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/science-base/model-mean"
        corpus/scidtb/train.spacy --dev corpus/scidtb/dev.spacy
        --quantize --license "CC BY-NC-SA 4.0"
        -o "${vars.weights}/science-base.safetensors" --overwrite
    deps:
      - ${vars.runs}/science-base/model-mean
      - corpus/scidtb/train.spacy
      - corpus/scidtb/dev.spacy
    outputs: ["${vars.weights}/science-base.safetensors"]

  # ---- science-fast

  - name: start-science-fast
    help: Teach half of science's layers to give its vectors
    script:
      - >-
        python scripts/distil/shrink_encoder.py configs/science-fast.cfg
        "${vars.runs}/science-fast/start.safetensors" ${vars.overrides}
    deps:
      - configs/science-fast.cfg
      - scripts/distil/shrink_encoder.py
      - spacy_discodep/weights/science.safetensors
      - corpus/scidtb/train.spacy
    outputs: ["${vars.runs}/science-fast/start.safetensors"]

  - name: fit-science-fast
    help: Train science-fast on SciDTB
    script:
      - >-
        python -m spacy train configs/science-fast.cfg -o "${vars.runs}/science-fast"
        --paths.state "${vars.runs}/science-fast"
        --paths.start "${vars.runs}/science-fast/start.safetensors"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps:
      - configs/science-fast.cfg
      - ${vars.runs}/science-fast/start.safetensors
      - corpus/scidtb/train.spacy
      - corpus/scidtb/dev.spacy
    outputs: ["${vars.runs}/science-fast/model-last"]

  - name: ship-science-fast
    help: Calibrate science-fast, and put it in the package
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/science-fast/model-last"
        corpus/scidtb/train.spacy --dev corpus/scidtb/dev.spacy
        --quantize --license "CC BY-NC-SA 4.0"
        -o "${vars.weights}/science-fast.safetensors" --overwrite
    deps:
      - ${vars.runs}/science-fast/model-last
      - corpus/scidtb/train.spacy
      - corpus/scidtb/dev.spacy
    outputs: ["${vars.weights}/science-fast.safetensors"]

  # ---- The manual's figures

  - name: score-models
    help: Score the shipped models on the English test sets
    script:
      - python benchmarks/score_models.py "${vars.runs}/scores"
    deps:
      - benchmarks/score_models.py
      - spacy_discodep/weights
      - corpus/gum/test.spacy
      - corpus/scidtb/test.spacy
    outputs: ["${vars.runs}/scores/models.md", "${vars.runs}/scores/calibration.png"]

  - name: score-languages
    help: Score multilingual on each language's test set
    script:
      - python benchmarks/score_languages.py "${vars.runs}/scores"
    deps:
      - benchmarks/score_languages.py
      - spacy_discodep/weights/multilingual.safetensors
      - corpus/languages/test
    outputs: ["${vars.runs}/scores/languages.md"]

  - name: reproduce-runs
    help: Train and score the papers' models
    script:
      - python scripts/papers/guess_trees.py "${vars.runs}/reproduce"
      - python scripts/papers/nishida.py "${vars.runs}/reproduce" ${vars.reproduce}
      - python scripts/papers/run.py "${vars.runs}/reproduce" ${vars.reproduce}
    deps:
      - scripts/papers/experiments.py
      - corpus/scidtb/train.spacy
      - corpus/scidtb/dev.spacy
      - corpus/scidtb/test.spacy
      - corpus/gum/train.spacy
      - corpus/gum/dev.spacy
      - corpus/gum/test.spacy
    outputs: ["${vars.runs}/reproduce/guesses.json", "${vars.runs}/reproduce/runs"]

  - name: reproduce-report
    help: Write the papers' tables and plots
    script:
      - python scripts/papers/clusters.py "${vars.runs}/reproduce" ${vars.reproduce}
      - python benchmarks/hierarchy.py --plot "${vars.runs}/reproduce/hierarchy.png"
      - python scripts/papers/report.py "${vars.runs}/reproduce"
    deps:
      - scripts/papers/report.py
      - ${vars.runs}/reproduce/guesses.json
      - ${vars.runs}/reproduce/runs
    outputs:
      - ${vars.runs}/reproduce/tables.md
      - ${vars.runs}/reproduce/clusters.png
      - ${vars.runs}/reproduce/hierarchy.png
      - ${vars.runs}/reproduce/shares.png
