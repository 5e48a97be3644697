title: spacy-discodep
description: >-
  Rebuilds the shipped models, and trains one on your own treebank.
  docs/training.md is the guide.

vars:
  gpu_id: -1
  # Where runs are saved, and more arguments for `spacy train`. On the command line, start
  # such a value with a space, or `spacy project` takes it for an option of its own.
  runs: training
  overrides: ""
  scidtb_url: https://github.com/PKU-TANGENT/SciDTB
  scidtb_commit: 1520d612fb19f739e099be867128360898219f24
  gum_url: https://github.com/amir-zeldes/gum
  gum_commit: 72ce5ac14978a324c2fd18d49484e65292cbe316
  # The model that `general` learns from, the files of 100 passages that it labels, and
  # the stages of five such files that `general` is trained for.
  teacher: general-open
  files: 40
  stages: 20
  # Your own treebank: its folder, more arguments for `discodep convert`, its language,
  # its encoder, the shipped model to start from, and the name of its package.
  treebank: treebanks/custom
  convert: ""
  lang: en
  encoder: sentence-transformers/all-MiniLM-L6-v2
  pretrained: "null"
  name: discourse
  # Your raw texts: their folder, that of any trees, a pipeline for guessing trees from
  # syntax, the least probability of an arc that is kept, and more arguments for labelling.
  texts: texts
  trees: "null"
  syntax: "null"
  confidence: 0.8
  label: ""
  # More arguments for the scripts of scripts/reproduce.
  reproduce: ""

workflows:
  train: [get-scidtb, fit-science, evaluate-science]
  train-general: [get-gum, get-texts, label-general, fit-general, evaluate-general]
  train-general-base: [get-gum, fit-general-base]
  train-general-large: [get-gum, get-texts, fit-general-large, finish-general-large]
  train-general-open: [get-gum, fit-general-open]
  train-multilingual: [get-gum, get-languages, fit-multilingual]
  train-head: [get-gum, fit-head]
  train-science-base: [get-scidtb, fit-science-base]
  train-science-fast: [get-scidtb, fit-science-fast]
  train-custom: [convert-custom, fit-custom, evaluate-custom, package-custom]
  train-raw: [label-raw, fit-raw]
  reproduce: [get-scidtb, get-gum, reproduce-runs, reproduce-report]

commands:
  - name: get-scidtb
    help: Get SciDTB, verify it, and convert it to DocBin
    script:
      - python scripts/get_treebank.py scidtb "${vars.scidtb_url}" ${vars.scidtb_commit}

  - name: get-gum
    help: Get GUM, verify it, and convert it to DocBin
    script:
      - python scripts/get_treebank.py gum "${vars.gum_url}" ${vars.gum_commit}

  - name: get-languages
    help: Get the treebanks of other languages, verify them, and give them GUM's labels
    script:
      - python scripts/get_languages.py

  - name: get-texts
    help: Get raw English texts, verify them, and cut them into passages
    script:
      - python scripts/get_texts.py corpus/texts.jsonl

  - name: label-general
    help: Have a teacher label those passages
    script:
      - >-
        python scripts/distil/label.py "${vars.teacher}" corpus/texts.jsonl corpus/labelled
        --files ${vars.files}

  - name: fit-general
    help: Train the default model on the open documents of GUM, and on those passages
    script:
      - >-
        python scripts/distil/train.py "${vars.teacher}" corpus/labelled
        corpus/gum-open/train.spacy corpus/gum/dev.spacy "${vars.runs}/general"
        --files ${vars.files} --stages ${vars.stages} ${vars.overrides}
      - >-
        python scripts/distil/finish.py "${vars.teacher}" corpus/labelled
        corpus/gum-open/train.spacy corpus/gum/dev.spacy "${vars.runs}/general"

  - name: finish-general-large
    help: Have that model's parser learn from the mean of itself and general-base
    script:
      - >-
        python scripts/distil/mean.py "${vars.runs}/general-large/model-mean" general-base
        corpus/texts.jsonl corpus/gum/train.spacy corpus/gum/dev.spacy "${vars.runs}/general-large"

  - name: fit-head
    help: Train a parser on GUM, on the cached vectors of a frozen encoder
    script:
      - >-
        python -m spacy train configs/frozen-encoder.cfg -o "${vars.runs}/head"
        --paths.state "${vars.runs}/head"
        --components.discourse_parser.model.tok2vec.name "${vars.encoder}"
        --gpu-id ${vars.gpu_id} ${vars.overrides}

  # scripts/build_model.py has what is particular to each model. `fit` trains it,
  # `evaluate` scores it on test, and `ship` calibrates it and puts it in the package.
  - name: fit-general-base
    script: ['python scripts/build_model.py fit general-base "${vars.runs}" --gpu-id ${vars.gpu_id} ${vars.overrides}']
  - name: fit-general-large
    script: ['python scripts/build_model.py fit general-large "${vars.runs}" --gpu-id ${vars.gpu_id} ${vars.overrides}']
  - name: fit-general-open
    script: ['python scripts/build_model.py fit general-open "${vars.runs}" --gpu-id ${vars.gpu_id} ${vars.overrides}']
  - name: fit-multilingual
    script: ['python scripts/build_model.py fit multilingual "${vars.runs}" --gpu-id ${vars.gpu_id} ${vars.overrides}']
  - name: fit-science
    script: ['python scripts/build_model.py fit science "${vars.runs}" --gpu-id ${vars.gpu_id} ${vars.overrides}']
  - name: fit-science-base
    script: ['python scripts/build_model.py fit science-base "${vars.runs}" --gpu-id ${vars.gpu_id} ${vars.overrides}']
  - name: fit-science-fast
    script: ['python scripts/build_model.py fit science-fast "${vars.runs}" --gpu-id ${vars.gpu_id} ${vars.overrides}']

  - name: evaluate-general
    script: ['python scripts/build_model.py evaluate general "${vars.runs}" --gpu-id ${vars.gpu_id}']
  - name: evaluate-science
    script: ['python scripts/build_model.py evaluate science "${vars.runs}" --gpu-id ${vars.gpu_id}']

  - name: ship-general
    script: ['python scripts/build_model.py ship general "${vars.runs}"']
  - name: ship-general-base
    script: ['python scripts/build_model.py ship general-base "${vars.runs}"']
  - name: ship-general-large
    script: ['python scripts/build_model.py ship general-large "${vars.runs}"']
  - name: ship-general-open
    script: ['python scripts/build_model.py ship general-open "${vars.runs}"']
  - name: ship-multilingual
    script: ['python scripts/build_model.py ship multilingual "${vars.runs}"']
  - name: ship-science
    script: ['python scripts/build_model.py ship science "${vars.runs}"']
  - name: ship-science-base
    script: ['python scripts/build_model.py ship science-base "${vars.runs}"']
  - name: ship-science-fast
    script: ['python scripts/build_model.py ship science-fast "${vars.runs}"']

  - name: score-models
    help: Score the shipped models on their test sets, and plot their calibration
    script:
      - python scripts/score_models.py "${vars.runs}/scores"

  - name: score-languages
    help: Score the multilingual model on each language's test set, beside a baseline
    script:
      - python scripts/score_languages.py "${vars.runs}/scores"

  - name: convert-custom
    help: Convert your treebank to DocBin, and hold out a tenth of it
    script:
      - >-
        python -m spacy_discodep convert "${vars.treebank}" -o corpus/custom/all.spacy
        --lang ${vars.lang} ${vars.convert}
      - python scripts/split_corpus.py corpus/custom/all.spacy

  - name: fit-custom
    help: Train on your treebank
    script:
      - >-
        python -m spacy_discodep train corpus/custom/train.spacy --dev corpus/custom/dev.spacy
        -o "${vars.runs}/custom/run" --lang ${vars.lang} --encoder "${vars.encoder}"
        --gpu-id ${vars.gpu_id} --overrides
        "--initialize.components.discourse_parser.pretrained '${vars.pretrained}' ${vars.overrides}"
      # The pipeline alone, so that a package of it holds none of your trees.
      - >-
        python -c "import spacy, sys; spacy.load(sys.argv[1]).to_disk(sys.argv[2])"
        "${vars.runs}/custom/run" "${vars.runs}/custom/model-best"
    deps: [corpus/custom/train.spacy, corpus/custom/dev.spacy]
    outputs: ["${vars.runs}/custom/model-best"]

  - name: evaluate-custom
    help: Score your pipeline on the held-out documents
    script:
      - >-
        python -m spacy_discodep evaluate corpus/custom/dev.spacy
        --pipeline "${vars.runs}/custom/model-best" -o "${vars.runs}/custom/dev.json"
        --gpu-id ${vars.gpu_id}

  - name: package-custom
    help: Make your pipeline a wheel, in packages/
    script:
      - >-
        python -m spacy package "${vars.runs}/custom/model-best" packages
        --name ${vars.name} --build wheel --force

  - name: label-raw
    help: Label your texts with a teacher, which first learns from your trees if you have any
    script:
      - >-
        python scripts/label_texts.py "${vars.texts}" corpus/raw --trees "${vars.trees}"
        --pretrained "${vars.pretrained}" --syntax "${vars.syntax}"
        --encoder "${vars.encoder}" --lang ${vars.lang} --confidence ${vars.confidence}
        --teacher "${vars.runs}/teacher" --gpu-id ${vars.gpu_id} ${vars.label}

  - name: fit-raw
    help: Train on the labelled texts
    script:
      - >-
        python -m spacy train configs/raw.cfg -o "${vars.runs}/raw"
        --paths.train corpus/raw/train.spacy --paths.dev corpus/raw/dev.spacy
        --paths.state "${vars.runs}/raw" --nlp.lang ${vars.lang}
        --components.discourse_parser.model.tok2vec.name "${vars.encoder}"
        --initialize.components.discourse_parser.pretrained "${vars.pretrained}"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: [configs/raw.cfg, corpus/raw/train.spacy, corpus/raw/dev.spacy]
    outputs: ["${vars.runs}/raw/model-best"]

  - name: reproduce-runs
    help: Train and score the papers' models, skipping the runs that are done
    script:
      - python scripts/reproduce/guess.py "${vars.runs}/reproduce"
      - python scripts/reproduce/nishida.py "${vars.runs}/reproduce" ${vars.reproduce}
      - python scripts/reproduce/run.py "${vars.runs}/reproduce" ${vars.reproduce}

  - name: reproduce-report
    help: Write the tables and plots
    script:
      - python scripts/reproduce/clusters.py "${vars.runs}/reproduce" ${vars.reproduce}
      - python benchmarks/hierarchy.py --plot "${vars.runs}/reproduce/hierarchy.png"
      - python scripts/reproduce/report.py "${vars.runs}/reproduce"

directories: [packages]
