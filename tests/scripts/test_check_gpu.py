def test_gpu_check_passes_on_a_cpu(root, python, capsys):
    python(root / "scripts" / "check_gpu.py", "--gpu-id", -1)
    assert capsys.readouterr().out.count("the parser gives the trees") == 2
