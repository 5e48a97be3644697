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
  # More arguments for scripts/reproduce/run.py.
  reproduce: ""

workflows:
  train: [get-scidtb, fit-science, evaluate-science]
  train-general: [get-gum, fit-general, evaluate-general]
  train-general-base: [get-gum, fit-general-base]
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

  - name: fit-science
    help: Train on SciDTB
    script:
      - >-
        python -m spacy train configs/science.cfg -o "${vars.runs}/science"
        --paths.train corpus/scidtb/train.spacy --paths.dev corpus/scidtb/dev.spacy
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: [configs/science.cfg, corpus/scidtb/train.spacy, corpus/scidtb/dev.spacy]
    outputs: ["${vars.runs}/science/model-best"]

  - name: evaluate-science
    help: Score the SciDTB pipeline on the test set
    script:
      - >-
        python -m spacy_discodep evaluate corpus/scidtb/test.spacy
        --pipeline "${vars.runs}/science/model-best" -o "${vars.runs}/science/test.json"
        --gpu-id ${vars.gpu_id}

  - name: ship-science
    help: Calibrate the SciDTB pipeline, and make it the package's "science" model
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/science/model-best"
        corpus/scidtb/train.spacy --dev corpus/scidtb/dev.spacy
        -o spacy_discodep/weights/science.safetensors

  - name: get-gum
    help: Get GUM, verify it, and convert it to DocBin
    script:
      - python scripts/get_treebank.py gum "${vars.gum_url}" ${vars.gum_commit}

  - name: fit-general
    help: Train on GUM. The last checkpoint is used, as the best on dev with gold EDUs
    script:
      - >-
        python -m spacy train configs/general.cfg -o "${vars.runs}/general"
        --paths.train corpus/gum/train.spacy --paths.dev corpus/gum/dev.spacy
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: [configs/general.cfg, corpus/gum/train.spacy, corpus/gum/dev.spacy]
    outputs: ["${vars.runs}/general/model-last"]

  - name: evaluate-general
    help: Score the GUM pipeline on the test set, in all and by genre
    script:
      - >-
        python -m spacy_discodep evaluate corpus/gum/test.spacy
        --pipeline "${vars.runs}/general/model-last" -o "${vars.runs}/general/test.json"
        --gpu-id ${vars.gpu_id}
      - >-
        python scripts/score_genres.py corpus/gum/test.spacy
        --pipeline "${vars.runs}/general/model-last"

  - name: ship-general
    help: Calibrate the GUM pipeline, and make it the package's "general" model
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/general/model-last"
        corpus/gum/train.spacy --dev corpus/gum/dev.spacy
        -o spacy_discodep/weights/general.safetensors

  - name: fit-general-base
    help: Train the larger encoder on GUM
    script:
      - >-
        python -m spacy train configs/general-base.cfg -o "${vars.runs}/general-base"
        --paths.train corpus/gum/train.spacy --paths.dev corpus/gum/dev.spacy
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: [configs/general-base.cfg, corpus/gum/train.spacy, corpus/gum/dev.spacy]
    outputs: ["${vars.runs}/general-base/model-last"]

  - name: ship-general-base
    help: Calibrate that pipeline, and make it the package's "general-base" model
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/general-base/model-last"
        corpus/gum/train.spacy --dev corpus/gum/dev.spacy
        -o spacy_discodep/weights/general-base.safetensors

  - name: fit-science-base
    help: Train on from "general-base", on SciDTB
    script:
      - >-
        python -m spacy train configs/science-base.cfg -o "${vars.runs}/science-base"
        --paths.train corpus/scidtb/train.spacy --paths.dev corpus/scidtb/dev.spacy
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: [configs/science-base.cfg, corpus/scidtb/train.spacy, corpus/scidtb/dev.spacy]
    outputs: ["${vars.runs}/science-base/model-last"]

  - name: ship-science-base
    help: Calibrate that pipeline, and make it the package's "science-base" model
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/science-base/model-last"
        corpus/scidtb/train.spacy --dev corpus/scidtb/dev.spacy
        -o spacy_discodep/weights/science-base.safetensors

  - name: fit-science-fast
    help: Distil "science" into half its layers, and train on from there
    script:
      - >-
        python scripts/distil.py science configs/science-fast.cfg corpus/scidtb/train.spacy
        "${vars.runs}/distilled.safetensors"
      - >-
        python -m spacy train configs/science-fast.cfg -o "${vars.runs}/science-fast"
        --paths.train corpus/scidtb/train.spacy --paths.dev corpus/scidtb/dev.spacy
        --paths.start "${vars.runs}/distilled.safetensors"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: [configs/science-fast.cfg, corpus/scidtb/train.spacy, corpus/scidtb/dev.spacy]
    outputs: ["${vars.runs}/science-fast/model-last"]

  - name: ship-science-fast
    help: Calibrate that pipeline, and make it the package's "science-fast" model
    script:
      - >-
        python -m spacy_discodep export "${vars.runs}/science-fast/model-last"
        corpus/scidtb/train.spacy --dev corpus/scidtb/dev.spacy
        -o spacy_discodep/weights/science-fast.safetensors

  - name: score-models
    help: Score the shipped models on both test sets, and plot their calibration
    script:
      - python scripts/score_models.py "${vars.runs}/scores"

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
        python -m spacy train configs/custom.cfg -o "${vars.runs}/custom"
        --paths.train corpus/custom/train.spacy --paths.dev corpus/custom/dev.spacy
        --nlp.lang ${vars.lang}
        --components.discourse_parser.model.tok2vec.name "${vars.encoder}"
        --initialize.components.discourse_parser.pretrained "${vars.pretrained}"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: [configs/custom.cfg, corpus/custom/train.spacy, corpus/custom/dev.spacy]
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
        --nlp.lang ${vars.lang}
        --components.discourse_parser.model.tok2vec.name "${vars.encoder}"
        --initialize.components.discourse_parser.pretrained "${vars.pretrained}"
        --gpu-id ${vars.gpu_id} ${vars.overrides}
    deps: [configs/raw.cfg, corpus/raw/train.spacy, corpus/raw/dev.spacy]
    outputs: ["${vars.runs}/raw/model-best"]

  - name: reproduce-runs
    help: Train and score the papers' models, skipping the runs that are done
    script:
      - python scripts/reproduce/guess.py "${vars.runs}/reproduce"
      - python scripts/reproduce/run.py "${vars.runs}/reproduce" ${vars.reproduce}

  - name: reproduce-report
    help: Write the tables and plots
    script:
      - python scripts/reproduce/clusters.py "${vars.runs}/reproduce" ${vars.reproduce}
      - python benchmarks/hierarchy.py --plot "${vars.runs}/reproduce/hierarchy.png"
      - python scripts/reproduce/report.py "${vars.runs}/reproduce"

directories: [packages]
