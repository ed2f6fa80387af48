unit_tests += {'maths': files('test_maths.c')}
